import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.fail;

import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.Iterator;
import java.util.List;
import org.junit.jupiter.api.Test;

abstract class Inherited {
    @Test
    void catches() {
        try {
            new Pile().pop();
            fail();
        } catch (IllegalStateException expected) {
            return;
        }
    }
}

/** A library of checks, as guava-testlib is. */
final class Tester {
    static void refuses(Runnable call) {
        RuntimeException thrown = null;
        try {
            call.run();
        } catch (RuntimeException caught) {
            thrown = caught;
        }
        if (thrown == null) fail();
    }
}

public class Misuses extends Inherited {
    @Test
    void asserts() {
        assertThrows(IllegalStateException.class, new Pile()::pop);
        assertThatThrownBy(() -> new Pile().pop()).isInstanceOf(IllegalStateException.class);
        org.testng.Assert.assertThrows(IllegalStateException.class, () -> new Pile().pop());
        assertThrows(IllegalArgumentException.class, Pile::wrap);
        assertThrows(IllegalStateException.class, Pile::handOn);
        assertThrows(IllegalStateException.class, Pile::throwLater);
        Tester.refuses(new Pile()::pop);
    }

    @Test
    void breaksAProtocol() {
        List<String> list = new ArrayList<>(List.of("a"));
        Iterator<String> stale = list.iterator();
        list.add("b");
        assertThrows(ConcurrentModificationException.class, () -> stale.next());
    }

    @Test
    void theProgramSwallowsIt() {
        assertThrows(UnsupportedOperationException.class, Pile::swallow);
    }

    @Test
    void theCallReturns() {
        assertThrows(UnsupportedOperationException.class, Pile::tolerate);
    }

    public static class Old {
        @org.junit.Test(expected = IllegalStateException.class)
        public void declares() {
            new Pile().pop();
        }
    }

    public static class Ng {
        @org.testng.annotations.Test(expectedExceptions = IllegalStateException.class)
        public void declares() {
            new Pile().pop();
        }
    }
}
