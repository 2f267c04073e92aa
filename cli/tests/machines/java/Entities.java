import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.persistence.*;
import java.util.function.Consumer;
import org.hibernate.Session;
import org.hibernate.SessionFactory;
import org.hibernate.cfg.Configuration;

/** Each line of `main` that ends in a spec's name breaks that spec once, and no other line breaks any. */
public class Entities {
    public enum Status { NEW, PAID, IN_TRANSIT, CANCELLED }

    /** Hibernate fills its fields. */
    @Entity(name = "Ticket")
    public static class Ticket {
        @Id public long id;
        @Enumerated(EnumType.STRING) private Status status = Status.NEW;

        public Status getStatus() { return status; }
        public void setStatus(Status status) { this.status = status; }
        public void ship() { status = Status.IN_TRANSIT; }
    }

    /** Hibernate calls its setters. */
    @Entity(name = "Parcel")
    public static class Parcel {
        private long id;
        private Status where = Status.NEW;

        @Id public long getId() { return id; }
        public void setId(long id) { this.id = id; }
        public Status getStatus() { return where; }
        public void setStatus(Status status) { where = status; }
    }

    static SessionFactory sessions;

    static void inSession(Consumer<Session> work) {
        sessions.inTransaction(work);
    }

    static void store(long id, Status... path) {
        Ticket ticket = new Ticket();
        Parcel parcel = new Parcel();
        ticket.id = parcel.id = id;
        for (Status status : path) {
            ticket.setStatus(status);
            parcel.setStatus(status);
        }
        inSession(session -> {
            session.merge(ticket);
            session.merge(parcel);
        });
    }

    static void refresh(Session session) {
        Parcel parcel = session.find(Parcel.class, 2);
        parcel.setStatus(Status.CANCELLED);
        session.refresh(parcel);
        parcel.setStatus(Status.IN_TRANSIT);
    }

    public static void main(String[] args) throws Exception {
        java.util.logging.Logger.getLogger("").setLevel(java.util.logging.Level.OFF);
        sessions = new Configuration().addAnnotatedClass(Ticket.class).addAnnotatedClass(Parcel.class)
            .setProperty("hibernate.connection.url", "jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1")
            .setProperty("hibernate.hbm2ddl.auto", "create").buildSessionFactory();
        store(1, Status.PAID, Status.IN_TRANSIT);
        store(1);
        store(2, Status.PAID);
        store(3, Status.PAID, Status.IN_TRANSIT);
        store(4, Status.PAID);
        inSession(session -> session.getReference(Ticket.class, 4).ship());
        inSession(session -> session.find(Ticket.class, 2).ship());
        inSession(Entities::refresh);
        inSession(session -> session.find(Ticket.class, 1).ship()); // Ticket undrawn-transition
        inSession(session -> session.getReference(Ticket.class, 3).setStatus(Status.PAID)); // Ticket undrawn-transition
        inSession(session -> session.getReference(Parcel.class, 3).setStatus(Status.NEW)); // Parcel undrawn-transition

        ObjectMapper json = new ObjectMapper();
        json.readValue("{\"status\":\"IN_TRANSIT\"}", Ticket.class);
        json.readValue("{\"status\":\"PAID\"}", Ticket.class).ship();
        json.readerForUpdating(new Parcel()).readValue("{\"status\":\"IN_TRANSIT\"}");
        json.readValue("{\"status\":\"CANCELLED\"}", Ticket.class).ship(); // Ticket undrawn-transition
        sessions.close();
    }
}
