import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;

/** Each line of `main` that ends in a spec's name breaks that spec once, and no other line breaks any. */
public class Fields {
    enum Status { NEW, PAID, IN_TRANSIT, CANCELLED, LOST }

    static class Stored {
        protected Status status = Status.NEW;

        Stored() { restore(); }

        void restore() {}
    }

    static class Ticket extends Stored implements Cloneable {
        int price = 5;

        Ticket() {}
        Ticket(Status status) { setStatus(status); }

        @Override void restore() { status = Status.CANCELLED; status = Status.NEW; }
        public void setStatus(Status status) { this.status = status; }
        void pay() { status = Status.PAID; }
        void ship() { if (price != 7) status = Status.IN_TRANSIT; }
        void checkOut() { pay(); ship(); }
        Ticket copy() throws Exception { return (Ticket) clone(); }

        class Clerk {
            void cancel() { status = Status.CANCELLED; }
        }
    }

    static class TicketBuilder {
        Status status = Status.CANCELLED;

        TicketBuilder status(Status status) { this.status = status; return this; }
        Ticket build() { Ticket ticket = new Ticket(); ticket.status = status; return ticket; }
    }

    static class Mapper {
        static void map(Status status) { new Ticket().setStatus(status); }
    }

    static class Express extends Ticket {
        void skip() { status = Status.IN_TRANSIT; }
    }

    static class Parcel {
        private Status where = Status.NEW;

        Status getStatus() { return where; }
        void stumble() { where = Status.IN_TRANSIT; where = Status.PAID; }
    }

    static class Invoice {
        boolean paid, sent;

        Status getStatus() { return sent ? paid ? Status.IN_TRANSIT : Status.LOST : paid ? Status.PAID : Status.NEW; }
        void settle() { paid = true; sent = true; }
        void fumble() { sent = true; paid = true; sent = false; }
        void reset() { paid = false; sent = false; }
    }

    static class Job {
        final AtomicReference<Status> status = new AtomicReference<>(Status.NEW);

        void run() { if (status.compareAndSet(Status.NEW, Status.PAID)) status.set(Status.IN_TRANSIT); }
        void skip() { status.set(Status.IN_TRANSIT); }
    }

    static class Page {
        String stage;
    }

    static class Valve {
        boolean open = true;
    }

    static class Latch {
        private final AtomicBoolean open = new AtomicBoolean(true);

        void set(boolean value) { open.set(value); }
    }

    static Ticket load(Status status) throws Exception {
        Ticket ticket = new Ticket();
        Stored.class.getDeclaredField("status").set(ticket, status);
        return ticket;
    }

    static Ticket priced(int price) {
        Ticket ticket = new Ticket(Status.PAID);
        ticket.price = price;
        return ticket;
    }

    static Page page(String... stages) {
        Page page = new Page();
        for (String stage : stages) page.stage = stage;
        return page;
    }

    static void race() throws Exception {
        List<Ticket> tickets = new ArrayList<>();
        List<Job> jobs = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            tickets.add(new Ticket());
            jobs.add(new Job());
        }
        Runnable work = () -> {
            tickets.forEach(Ticket::pay);
            jobs.forEach(Job::run);
        };
        Thread other = new Thread(work);
        other.start();
        work.run();
        other.join();
    }

    static void storeIntoNull(Ticket ticket) {
        try {
            ticket.status = Status.PAID;
        } catch (NullPointerException thrown) {
            System.out.println(thrown.getMessage() + " at " + thrown.getStackTrace()[0]);
        }
    }

    public static void main(String[] args) throws Exception {
        new Ticket().checkOut();
        new Ticket(Status.PAID).ship();
        new Ticket(Status.PAID).copy().ship();
        new Ticket(Status.PAID).pay();
        load(Status.PAID).ship();
        Ticket.class.getMethod("setStatus", Status.class).invoke(new Ticket(), Status.IN_TRANSIT);
        load(Status.PAID).new Clerk().cancel();
        new TicketBuilder().status(Status.IN_TRANSIT).build();
        Mapper.map(Status.IN_TRANSIT);
        storeIntoNull(null);
        new Ticket().ship(); // Ticket undrawn-transition
        new Ticket().status = Status.IN_TRANSIT; // Ticket undrawn-transition
        new Ticket().setStatus(Status.IN_TRANSIT); // Ticket undrawn-transition
        new Express().skip(); // Ticket undrawn-transition
        load(Status.IN_TRANSIT).new Clerk().cancel(); // Ticket undrawn-transition
        List.of(Status.IN_TRANSIT).forEach(new Express()::setStatus); // Ticket undrawn-transition
        new Ticket().setStatus(Status.LOST); // Ticket undrawn-state
        new Ticket().setStatus(null); // Ticket undrawn-state
        load(Status.LOST).ship(); // Ticket undrawn-state
        load(Status.IN_TRANSIT).ship(); // Ticket refused-call
        priced(0).ship(); // Ticket refused-call
        priced(7).ship(); // Ticket undrawn-transition

        new Parcel().where = Status.PAID;
        Parcel parcel = new Parcel();
        parcel.where = Status.PAID;
        parcel.stumble(); // Parcel undrawn-transition

        new Invoice().fumble();
        Invoice invoice = new Invoice();
        invoice.settle();
        invoice.reset(); // Invoice undrawn-transition
        new Invoice().sent = true; // Invoice undrawn-state

        new Job().run();
        new Job().skip(); // Job undrawn-transition

        page("draft", "in review", "PUBLISHED");
        page("draft", "published"); // Page undrawn-transition
        page("draft", "in reveiw"); // Page undrawn-state

        Valve valve = new Valve();
        valve.open = false;
        valve.open = true; // Valve undrawn-transition
        Latch latch = new Latch();
        latch.set(false);
        latch.set(true); // Latch undrawn-transition

        if (args.length > 0) race();
    }
}
