package shop;

import java.util.ArrayList;
import java.util.List;

public class Cart {
    public record Line(String item, int cents) {}

    private final List<Line> lines = new ArrayList<>();
    private boolean open = true;

    public void add(String item, int cents) {
        lines.add(new Line(item, cents));
    }

    int total() {
        return lines.stream().mapToInt(Line::cents).sum();
    }

    void close() {
        open = false;
    }
}
