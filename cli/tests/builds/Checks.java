import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

class Counter {
    void add(int amount) {}
}

interface Step {
    void take(int length);
}

class Door {
    void open() {}

    void close() {}
}

public class Checks {
    @Test
    void isFine() {
        new Counter().add(1);
    }

    @Test
    void isUnrelated() {}

    @Test
    void catchesEverything() {
        try {
            new Counter().add(-1);
        } catch (Throwable ignored) {
            System.out.println("caught");
        }
    }

    @Test
    void usesAThread() throws InterruptedException {
        Thread thread = new Thread(() -> new Counter().add(-2));
        thread.start();
        thread.join();
    }

    @Test
    void callsALambda() {
        Step step = length -> {};
        java.util.List.of(-3).forEach(step::take);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, 0})
    void repeats(int amount) {
        new Counter().add(amount);
    }

    public static class Old {
        @org.junit.Test
        public void isFine() {
            new Counter().add(5);
        }

        @org.junit.Test
        public void isWrong() {
            new Counter().add(-5);
        }
    }

    static class Launches {
        static long launch() {
            var summary = new SummaryGeneratingListener();
            var request = LauncherDiscoveryRequestBuilder.request().selectors(selectMethod("Checks#isFine"));
            LauncherFactory.create().execute(request.build(), summary);
            return summary.getSummary().getTestsFoundCount();
        }

        @Test
        void countsItsOwnTests() {
            assertEquals(1, launch());
        }

        @Test
        void isWrongBefore() {
            new Counter().add(-6);
            launch();
        }
    }

    static class Off {
        Off() {
            new Counter().add(-7);
        }

        @Test
        @Disabled
        void isSkipped() {}
    }

    static class Late {
        static Door door;

        @Test
        void leavesItOpen() {
            door = new Door();
            door.open();
        }
    }
}
