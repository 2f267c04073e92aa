/** A till that keeps to the model in shop.uml. */
public class Main {
    public static void main(String[] args) {
        Till till = new Till();
        till.checkout(250);
        till.checkout(400);
        System.out.println(till.closeDay());
    }
}

class Till {
    private final Payments payments = new Payments();
    private final Drawer drawer = new Drawer();
    private int takings;

    void checkout(int cents) {
        payments.charge(cents);
        takings += cents;
    }

    int closeDay() {
        drawer.open();
        payments.settle();
        drawer.close();
        return takings;
    }
}

class Payments {
    private int unsettled;

    void charge(int cents) {
        unsettled += cents;
    }

    void settle() {
        unsettled = 0;
    }
}

class Drawer {
    private boolean isOpen;

    void open() {
        isOpen = true;
    }

    void close() {
        isOpen = false;
    }
}
