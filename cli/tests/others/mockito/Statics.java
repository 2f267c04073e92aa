import org.mockito.MockedConstruction;
import org.mockito.MockedStatic;
import org.mockito.Mockito;

/** Stamps a receipt with a real clock and printer, and then with mocks of both. */
public final class Statics {
    private Statics() {}

    static final class Clock {
        private Clock() {}

        static int now() { return 1; }
    }

    static final class Paper {
        void feed() {}
    }

    static final class Printer {
        private final Paper paper = new Paper();

        void print(int time) { paper.feed(); }
    }

    static final class Stamp {
        void press() {
            int time = Clock.now();
            new Printer().print(time);
        }
    }

    public static void main(String[] args) {
        new Stamp().press();
        try (MockedStatic<Clock> clock = Mockito.mockStatic(Clock.class);
            MockedConstruction<Printer> printers = Mockito.mockConstruction(Printer.class)) {
            clock.when(Clock::now).thenReturn(-1);
            new Stamp().press();
            Mockito.verify(printers.constructed().get(0)).print(-1);
        }
        new Stamp().press();
    }
}
