import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.gson.Gson;
import java.io.*;
import java.util.*;

/** Objects that the program did not construct. A line with a comment breaks the spec that it names. */
public class Loaded {
    static class Door implements Cloneable, Serializable {
        private static final long serialVersionUID = 1;
        public boolean isOpen;

        void open() { isOpen = true; }
        void close() { isOpen = false; }
        Door copy() throws CloneNotSupportedException { return (Door) clone(); }
    }

    static class Range {
        private int low, high;

        public void setLow(int low) { this.low = low; }
        public void setHigh(int high) { this.high = high; }
        int width() { return high - low; }
    }

    /** Its set asks for its hash code before its name has been read. */
    static class Member implements Serializable {
        private static final long serialVersionUID = 1;
        final HashSet<Member> club = new HashSet<>();
        final String name = new String("ada");

        @Override public int hashCode() { return 1; }
        @Override public boolean equals(Object other) { return this == other; }
    }

    static class Account {
        int balance;

        void deposit(int amount) { balance += amount; }
    }

    static class Bank {
        void pay(Account to, Runnable meanwhile) {
            to.deposit(1);
            meanwhile.run();
        }
    }

    static Object stored(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(object); }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    static void elsewhere(Runnable work) {
        Thread thread = new Thread(work);
        thread.start();
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        ObjectMapper mapper = new ObjectMapper();
        Door door = new Door();
        door.open();
        door.copy().close();
        ((Door) stored(door)).close();
        mapper.readValue("{\"isOpen\": true}", Door.class).close();
        new Gson().fromJson("{\"isOpen\": true}", Door.class).close();
        door.copy().open(); // Door
        mapper.readValue("{}", Door.class).close(); // Door

        // Enough for the setters to get filters.
        for (int round = 0; round < 150; round++) mapper.readValue("{\"low\": 3, \"high\": 9}", Range.class).width();
        Range backwards = mapper.readValue("{\"low\": 3, \"high\": 1}", Range.class);
        backwards.width(); // Range
        Range used = mapper.readValue("{\"high\": 1}", Range.class);
        used.setLow(2); // Range

        Member member = new Member();
        member.club.add(member);
        stored(member);

        Account account = new Account();
        new Bank().pay(account, () -> elsewhere(() -> account.deposit(5)));
        new Bank().pay(account, () -> account.deposit(5)); // Bank::pay
    }
}
