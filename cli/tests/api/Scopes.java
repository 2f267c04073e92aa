import java.nio.file.Files;
import java.nio.file.Path;
import seqwatch.Scope;
import seqwatch.Seqwatch;

public class Scopes {
    static class Card {
        int total;

        void charge(int amount) { total += amount; }
    }

    static void overdraw(Card card) { card.charge(-1); }

    static void elsewhere(Runnable work) throws Exception {
        Thread other = new Thread(work);
        other.start();
        other.join();
    }

    static void save(String name, Scope scope) throws Exception { Files.writeString(Path.of(name + ".json"), scope.report()); }

    public static void main(String[] args) throws Exception {
        Card card = new Card();
        card.charge(1);
        overdraw(card);

        Scope outer = Seqwatch.scope("outer");
        card.charge(2);
        try (Scope inner = Seqwatch.scope("inner")) {
            overdraw(card);
            overdraw(card);
            save("inner", inner);
        }
        card.charge(3);
        card.charge(4);
        outer.close();
        overdraw(card);
        save("outer", outer);

        Scope helped = Seqwatch.scope("helped");
        elsewhere(() -> {
            card.charge(6);
            card.charge(0);
        });
        save("helped", helped);

        Scope handed = Seqwatch.scope("handed");
        elsewhere(() -> {
            card.charge(5);
            handed.close();
        });
        save("handed", handed);

        Seqwatch.scope("left open");
        card.charge(-2);
    }
}
