package aspects;

import com.google.common.collect.MapMaker;
import java.util.Collection;
import java.util.Iterator;
import java.util.Map;
import org.aspectj.lang.annotation.AfterReturning;
import org.aspectj.lang.annotation.Aspect;
import org.aspectj.lang.annotation.Before;

/** The checks of door.puml and iterator.puml, with the states in weak identity maps. */
@Aspect
public class Machines {
    private static final class State {
        int value;
    }

    private record Cursor(State collection, int version) {}

    private final Map<Object, State> states = new MapMaker().weakKeys().makeMap();
    private final Map<Object, Cursor> cursors = new MapMaker().weakKeys().makeMap();

    private State stateOf(Object object) {
        State state = states.get(object);
        return state != null ? state : states.computeIfAbsent(object, key -> new State());
    }

    private void move(Object door, int from, int to) {
        State state = stateOf(door);
        synchronized (state) {
            if (state.value != from) throw new AssertionError("violation of the door's machine");
            state.value = to;
        }
    }

    @Before(value = "execution(void subjects.Door.open()) && this(door)", argNames = "door")
    public void open(Object door) {
        move(door, 0, 1);
    }

    @Before(value = "execution(void subjects.Door.close()) && this(door)", argNames = "door")
    public void close(Object door) {
        move(door, 1, 0);
    }

    @AfterReturning(pointcut = "call(* java.util.Collection+.iterator()) && target(c)", returning = "i", argNames = "c,i")
    public void iterate(Collection<?> c, Iterator<?> i) {
        State collection = stateOf(c);
        cursors.put(i, new Cursor(collection, collection.value));
    }

    @Before(value = "call(* java.util.Collection+.remove(..)) && target(c)", argNames = "c")
    public void change(Collection<?> c) {
        State collection = states.get(c);
        if (collection != null) collection.value++;
    }

    @Before(value = "(call(* java.util.Iterator.next()) || call(* java.util.Iterator.hasNext())) && target(i)", argNames = "i")
    public void use(Iterator<?> i) {
        Cursor cursor = cursors.get(i);
        if (cursor != null && cursor.version != cursor.collection.value) throw new AssertionError("violation: stale");
    }
}
