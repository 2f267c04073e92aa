import java.util.ArrayList;
import java.util.List;

public class Main {
    static class Account {
        final List<Long> entries = new ArrayList<>();
        long balance;
        boolean open;

        void open() { open = true; }

        void deposit(long amount) {
            double half = amount / 2.0;
            entries.add(amount);
            balance += amount;
        }

        void deposit(String words) { throw new IllegalArgumentException(words); }
    }

    public static void main(String[] args) throws Exception {
        Account account = new Account();
        account.open();
        for (int round = 1; round <= 3; round++) {
            account.deposit(10 * round);
        }
        try {
            account.deposit("ten");
        } catch (IllegalArgumentException refused) {
            System.out.println("refused");
        }
        Thread other = new Thread(() -> account.deposit(-1), "other");
        other.start();
        other.join();
        System.out.println("balance " + account.balance);
    }
}
