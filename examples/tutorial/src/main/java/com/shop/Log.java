package com.shop;

import java.util.ArrayList;
import java.util.List;

/** What happened today. */
public final class Log {
    private final List<String> lines = new ArrayList<>();

    public void note(String line) { lines.add(line); }
}
