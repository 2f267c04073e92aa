import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/** Contracts with queries, which hold for long enough to get filters before something happens to one. */
public class Queries {
    static final Runnable NOTHING = () -> {};
    static Instrumentation instrumentation;

    enum Status { OPEN, SHUT }

    static class Shelf {
        static final int MOST = 100_000;
        final List<Object> items = new ArrayList<>();
        final Gauge gauge = new Gauge();
        Status status = Status.OPEN;

        int size() {
            return items.size();
        }

        boolean isEmpty() {
            return size() == 0;
        }

        void add(int copies, Runnable then) {
            for (int i = 0; i < copies; i++) items.add("x");
            then.run();
        }

        void check(Runnable between) {
            between.run();
        }
    }

    static final class Account {
        long balance;

        long getBalance() {
            return balance;
        }
    }

    static final class Bank {
        void pay(Account to, int slip, Runnable between) {
            to.balance += 1 + slip;
            between.run();
        }

        /** Its contract has a loop, so it gets no filter. */
        void wire(Account to, Runnable between) {
            to.balance++;
            between.run();
        }
    }

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void swap(String folder) {
        try {
            instrumentation.redefineClasses(new ClassDefinition(Gauge.class, Files.readAllBytes(Path.of(folder, "Gauge.class"))));
        } catch (Exception failed) {
            throw new AssertionError(failed);
        }
    }

    static void elsewhere(Runnable work) {
        Semaphore done = new Semaphore(0);
        new Thread(() -> {
            work.run();
            done.release();
        }).start();
        done.acquireUninterruptibly();
    }

    public static void main(String[] args) {
        Shelf shelf = new Shelf();
        Bank bank = new Bank();
        Account account = new Account();
        for (int i = 0; i < 250; i++) {
            shelf.add(1, NOTHING);
            shelf.check(NOTHING);
            bank.pay(account, 0, NOTHING);
        }
        switch (args[0]) {
            case "twice" -> shelf.add(2, NOTHING);
            case "shut" -> shelf.add(1, () -> shelf.status = Status.SHUT);
            case "throws" -> {
                try {
                    shelf.add(1, () -> { throw new IllegalStateException(); });
                } catch (IllegalStateException expected) {
                    shelf.add(1, NOTHING);
                }
            }
            case "overflows" -> shelf.check(() -> shelf.gauge.level = Integer.MAX_VALUE);
            case "swapped" -> shelf.check(() -> swap("broken"));
            case "renewed" -> {
                swap("classes");
                for (int i = 0; i < 500; i++) shelf.check(NOTHING);
            }
            case "slips" -> bank.pay(account, 1, NOTHING);
            case "slips later" -> {
                elsewhere(() -> new Bank().wire(account, NOTHING));
                bank.pay(account, 1, NOTHING);
            }
            case "filtered in judged" -> bank.wire(account, () -> elsewhere(() -> new Bank().pay(account, 0, NOTHING)));
            case "judged in filtered" -> bank.pay(account, 0, () -> elsewhere(() -> new Bank().wire(account, NOTHING)));
            case "filtered in filtered" -> bank.pay(account, 0, () -> elsewhere(() -> new Bank().pay(account, 0, NOTHING)));
            case "slips after a fall back" -> {
                bank.pay(account, 0, () -> bank.wire(new Account(), NOTHING));
                elsewhere(() -> new Bank().wire(account, () -> account.balance++));
            }
            default -> throw new AssertionError(args[0]);
        }
    }
}
