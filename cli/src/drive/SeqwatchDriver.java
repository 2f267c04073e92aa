/**
 * Makes the calls that `seqwatch drive` sends, one a line, and answers each with its ending and the report of its scope.
 *
 * <p>Its own types are all qualified, because the imports above are the user's.
 */
@SuppressWarnings({"unchecked", "rawtypes"})
final class SeqwatchDriver {
    private static final java.io.OutputStream ANSWERS = new java.io.FileOutputStream(java.io.FileDescriptor.out);
    private static final java.util.List<Object> RESULTS = new java.util.ArrayList<>();
    private static final Object NOTHING = new Object();

    /** When the call that is open runs out of time. */
    private static volatile Long deadline;

    private static Object scope;

    private interface SeqwatchCalls {
        Object make(int method, Object[] values) throws Throwable;
    }

    private static SeqwatchCalls build() throws Throwable {
        /* SUBJECT */
        return (method, values) -> {
            switch (method) {
                /* CALLS */
                default:
                    throw new AssertionError(method);
            }
        };
    }

    private static <T> T cast(Object value) {
        return (T) value;
    }

    public static void main(String[] words) throws Exception {
        long patience = Long.parseLong(words[0]) * 1_000_000_000;
        var requests = new java.io.BufferedReader(new java.io.InputStreamReader(System.in, "US-ASCII"));
        System.setIn(java.io.InputStream.nullInputStream());
        System.setOut(new java.io.PrintStream(java.io.OutputStream.nullOutputStream()));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> giveUp("exited")));
        Thread watchdog = new Thread(SeqwatchDriver::watch, "seqwatch watchdog");
        watchdog.setDaemon(true);
        watchdog.start();
        scope = api("openScope", String.class, "drive");
        send("started", api("report", null, null));
        answer("idle");
        SeqwatchCalls calls = null;
        for (String line; (line = requests.readLine()) != null; ) {
            String[] request = line.split(" ");
            Object[] values = new Object[request.length - 1];
            for (int at = 0; at < values.length; at++) values[at] = read(request[at + 1]);
            Object result = NOTHING;
            String ending = "returned ";
            deadline = System.nanoTime() + patience;
            try {
                if (line.equals("new")) calls = build();
                else result = calls.make(Integer.parseInt(request[0]), values);
                ending += write(result);
            } catch (Throwable thrown) {
                ending = "threw";
                for (Class<?> type = thrown.getClass(); type != null; type = type.getSuperclass()) {
                    ending += " " + type.getName();
                }
            }
            deadline = null;
            Thread.interrupted();
            if (line.equals("new")) RESULTS.clear();
            RESULTS.add(result);
            answer(ending);
        }
        System.exit(0);
    }

    private static void watch() {
        while (true) {
            java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
            Long due = deadline;
            if (due != null && System.nanoTime() - due > 0) giveUp("hung");
        }
    }

    private static void giveUp(String why) {
        if (deadline == null) return;
        try {
            answer(why);
        } catch (Exception unheard) {
            unheard.printStackTrace();
        }
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().halt(0);
    }

    /** The next scope opens before this one closes, so that nothing which other threads do falls between the two. */
    private static synchronized void answer(String ending) throws Exception {
        Object last = scope;
        scope = api("openScope", String.class, "drive");
        send(ending, api("closeScope", long.class, last));
    }

    /** The mark sets an answer apart from what the JVM itself may print. */
    private static void send(String ending, Object report) throws Exception {
        String line = ending + "\t" + report.toString().replace('\n', ' ');
        ANSWERS.write(("\nseqwatch-answer\t" + line + "\n").getBytes("UTF-8"));
    }

    private static Object api(String method, Class<?> type, Object argument) throws Exception {
        Class<?> api = Class.forName("java.lang.SeqwatchApi");
        return type == null ? api.getMethod(method).invoke(null) : api.getMethod(method, type).invoke(null, argument);
    }

    private static Object read(String word) throws Exception {
        String rest = word.substring(1);
        switch (word.charAt(0)) {
            case 'Z': return Boolean.valueOf(rest);
            case 'B': return Byte.valueOf(rest);
            case 'S': return Short.valueOf(rest);
            case 'I': return Integer.valueOf(rest);
            case 'J': return Long.valueOf(rest);
            case 'F': return Float.valueOf((float) Double.longBitsToDouble(Long.parseLong(rest)));
            case 'D': return Double.valueOf(Double.longBitsToDouble(Long.parseLong(rest)));
            case 'C': return Character.valueOf(text(rest).charAt(0));
            case 'T': return text(rest);
            case 'K': return constant(text(rest));
            case 'R': return RESULTS.get(Integer.parseInt(rest));
            default: return null;
        }
    }

    private static String write(Object value) {
        if (value == null) return "N";
        if (value instanceof Boolean) return "Z" + value;
        if (value instanceof Byte) return "B" + value;
        if (value instanceof Short) return "S" + value;
        if (value instanceof Integer) return "I" + value;
        if (value instanceof Long) return "J" + value;
        if (value instanceof Float) return "F" + Double.doubleToLongBits((Float) value);
        if (value instanceof Double) return "D" + Double.doubleToLongBits((Double) value);
        if (value instanceof Character) return "C" + hex(value.toString());
        if (value instanceof String && ((String) value).length() <= 1000) return "T" + hex((String) value);
        if (!(value instanceof Enum)) return "o";
        return "K" + hex(((Enum<?>) value).getDeclaringClass().getCanonicalName() + "." + ((Enum<?>) value).name());
    }

    private static String hex(String text) {
        StringBuilder hex = new StringBuilder();
        text.chars().forEach(unit -> hex.append(Integer.toHexString(0x10000 + unit), 1, 5));
        return hex.toString();
    }

    private static String text(String hex) {
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < hex.length(); at += 4) text.append((char) Integer.parseInt(hex, at, at + 4, 16));
        return text.toString();
    }

    /** Which of the dots in the name stand between nested classes is found by trying. */
    private static Object constant(String name) throws Exception {
        int last = name.lastIndexOf('.');
        for (var type = new StringBuilder(name.substring(0, last)); ; type.setCharAt(type.lastIndexOf("."), '$')) {
            try {
                var field = Class.forName(type.toString()).getDeclaredField(name.substring(last + 1));
                field.trySetAccessible();
                return field.get(null);
            } catch (ClassNotFoundException missing) {
                if (type.indexOf(".") < 0) throw missing;
            }
        }
    }
}
