import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Each clause fails because of another thread, and once because of its own. */
public class Main {
    /** No contract is about it. */
    static class Account {
        int balance;

        void deposit(int amount) { balance += amount; }

        void depositLater(Semaphore begun, Semaphore go) {
            begun.release();
            go.acquireUninterruptibly();
            balance++;
        }
    }

    /** Its contract gets a filter. */
    static class Jar {
        int coins;

        void drop() { coins++; }
    }

    static class Bank {
        void pay(Account to, Runnable meanwhile) {
            to.deposit(1);
            meanwhile.run();
        }

        void tip(Jar jar, Runnable meanwhile) { meanwhile.run(); }

        void log(List<String> lines, Runnable meanwhile) {
            lines.add("paid");
            meanwhile.run();
        }
    }

    static class Shelf {
        int size;

        class Cursor {
            void remove() { size--; }
        }

        void add(Runnable meanwhile) {
            size++;
            meanwhile.run();
        }
    }

    static void elsewhere(Runnable work) {
        Thread thread = new Thread(work);
        thread.start();
        try {
            thread.join();
        } catch (InterruptedException interrupted) {
            throw new AssertionError(interrupted);
        }
    }

    public static void main(String[] args) {
        Bank bank = new Bank();
        Account account = new Account();
        bank.pay(account, () -> elsewhere(() -> account.deposit(5)));
        bank.pay(account, () -> account.deposit(5)); // Bank::pay
        Account unmet = new Account();
        Semaphore begun = new Semaphore(0);
        Semaphore go = new Semaphore(0);
        CompletableFuture<Void> early = CompletableFuture.runAsync(() -> unmet.depositLater(begun, go));
        begun.acquireUninterruptibly();
        bank.pay(unmet, () -> {
            go.release();
            early.join();
        });

        Jar warm = new Jar();
        for (int round = 0; round < 200; round++) warm.drop();
        Jar jar = new Jar();
        bank.tip(jar, () -> elsewhere(jar::drop));
        bank.tip(jar, jar::drop); // Bank::tip

        List<String> lines = new ArrayList<>();
        bank.log(lines, () -> elsewhere(() -> new Bank().log(lines, () -> {})));
        bank.log(lines, lines::clear); // Bank::log

        Shelf shelf = new Shelf();
        Shelf.Cursor cursor = shelf.new Cursor();
        shelf.add(() -> elsewhere(cursor::remove));
        shelf.add(cursor::remove); // Shelf::add
        System.out.println("done");
    }
}
