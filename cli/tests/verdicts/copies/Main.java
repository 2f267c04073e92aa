import java.io.*;
import java.util.*;

public class Main {
    static class Ticket implements Cloneable, Serializable {
        private static final long serialVersionUID = 1;

        Object copy() throws CloneNotSupportedException { return super.clone(); }
    }

    static class Seen {
        final Map<String, Boolean> keys = new IdentityHashMap<>();

        void addFirst(String first, String second) { keys.put(first, true); }
    }

    static final List<Object> TICKETS = new ArrayList<>();

    static void expect(int tickets) {}

    static Object stored(Object object) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) { out.writeObject(object); }
        return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
    }

    public static void main(String[] args) throws Exception {
        BitSet bits = new BitSet();
        bits.set(1);
        ((BitSet) bits.clone()).flip(1);
        ((BitSet) stored(bits)).flip(1);
        new BitSet().flip(1); // Bits

        BitSet.valueOf(new long[] {2}).clear(1);

        Ticket ticket = new Ticket();
        TICKETS.addAll(List.of(ticket, ticket.copy(), stored(ticket)));
        expect(3);

        new Seen().addFirst(new String("x"), new String("x"));
        System.out.println("done");
    }
}
