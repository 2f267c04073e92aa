package subjects;

public final class Shop {
    static final class Stock {
        int reserve(int item) {
            return item + 1;
        }

        void ship(int ticket) {}
    }

    private final Stock stock = new Stock();

    public void order(int item) {
        stock.ship(stock.reserve(item) + (Fault.PLANTED ? 1 : 0));
    }
}
