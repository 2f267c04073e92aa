package subjects;

public final class Door {
    private boolean isOpen;

    public void open() {
        isOpen = true;
    }

    public void close() {
        isOpen = false;
    }

    public static void pass(Door door) {
        door.open();
        if (Fault.PLANTED) door.open();
        door.close();
    }
}
