import seqwatch.Monitor;
import seqwatch.Seqwatch;
import seqwatch.Subscription;

public class Main {
    static class Till {
        void pay(Card card, int due, int tip) { card.charge(due + tip); }
    }

    static class Card {
        void charge(int amount) {}
    }

    public static void main(String[] args) throws Exception {
        System.out.println("watching " + Seqwatch.isWatching());
        Till till = new Till();
        Card card = new Card();
        try {
            Seqwatch.monitor("Pya", card, 7);
        } catch (IllegalArgumentException | IllegalStateException refused) {
            System.out.println(refused);
            if (!Seqwatch.isWatching()) return;
        }
        Subscription all = Seqwatch.listen(notice -> {
            System.out.println(notice.kind() + " " + notice.spec() + ": " + notice.message());
            card.charge(-1);
        });
        Seqwatch.listen(notice -> {
            throw new UnsupportedOperationException("a listener's own fault");
        });

        try (Monitor right = Seqwatch.monitor("Pay", card, 7)) {
            System.out.println(right.display().lines().findFirst().orElseThrow());
            till.pay(card, 7, 0);
            System.out.println("ended " + right.hasEnded() + ", violated " + right.isViolated());
        }
        Monitor wrong = Seqwatch.monitor("Pay", card, 7);
        wrong.onSignal(signal -> System.out.println(
            signal + " on " + Thread.currentThread().getName() + ", " + wrong.display().lines().findFirst().orElseThrow()));
        Thread other = new Thread(() -> till.pay(card, 7, 1), "other");
        other.start();
        other.join();
        System.out.println("ended " + wrong.hasEnded() + ", violated " + wrong.isViolated());

        Seqwatch.monitor("Pay", card, 8).close();
        till.pay(card, 7, 0);
        all.close();
        card.charge(-2);
        java.nio.file.Files.writeString(java.nio.file.Path.of("so-far.json"), Seqwatch.report());
    }
}
