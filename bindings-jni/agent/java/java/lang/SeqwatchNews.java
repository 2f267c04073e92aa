package java.lang;

import java.util.Arrays;
import jdk.internal.vm.annotation.DontInline;

/**
 * What a thread does about findings once its event is over: it tells the API's listeners, and throws or breaks. None
 * of that can be done from the native side, which holds the thread's state until then.
 */
final class SeqwatchNews {
    /** The kind, the spec, the message and the full text. */
    private final String[] item;
    private SeqwatchNews next;

    private SeqwatchNews(String[] item) {
        this.item = item;
    }

    /** The native side calls this. */
    static void post(SeqwatchSlots slots, String[] item) {
        SeqwatchNews last = slots.news;
        while (last != null && last.next != null) last = last.next;
        if (last == null) slots.news = new SeqwatchNews(item);
        else last.next = new SeqwatchNews(item);
    }

    /** If this throws, the method does not run and the program never gets the token, so the call is ended here. */
    static void beforeCall(SeqwatchCalls calls, SeqwatchFrame frame) {
        AssertionError error = deliver(calls.channel, null);
        if (error == null) return;
        if (frame != null) calls.end(frame, true, 0, error);
        deliver(calls.channel, error);
        throw error;
    }

    /** {@code thrown} is what the call is throwing, if anything. */
    static void afterCall(SeqwatchChannel channel, Throwable thrown) {
        AssertionError error = deliver(channel, thrown);
        if (error != null) throw error;
    }

    /** Acts on the thread's news, and gives the error that it is to throw, if any. */
    @DontInline
    static AssertionError deliver(SeqwatchChannel channel, Throwable cause) {
        if (channel.busy) return null;
        AssertionError first = null;
        // Neither a listener's calls nor those that a debugger makes to show values are events.
        channel.busy = channel.listening = true;
        try {
            for (SeqwatchNews news; (news = channel.slots.news) != null; ) {
                channel.slots.news = news.next;
                if (news.item[0].equals("break")) {
                    try {
                        throw news.error(cause);
                    } catch (AssertionError onlyForTheDebugger) {
                        // An exception breakpoint has stopped the thread at the line above.
                    }
                } else if (!news.item[0].equals("throw")) {
                    SeqwatchApi.tell(news.item);
                } else if (first == null) {
                    first = news.error(cause);
                } else {
                    first.addSuppressed(news.error(null));
                }
            }
        } finally {
            channel.busy = channel.listening = false;
        }
        return first;
    }

    /** It is a plain {@code AssertionError}, since test runners send errors to JVMs that do not have our classes. */
    private AssertionError error(Throwable cause) {
        AssertionError error = new AssertionError(item[3], cause);
        StackTraceElement[] frames = error.getStackTrace();
        int ours = 0;
        while (ours < frames.length && frames[ours].getClassName().startsWith("java.lang.Seqwatch")) ours++;
        error.setStackTrace(Arrays.copyOfRange(frames, ours, frames.length));
        return error;
    }
}
