package shop;

import org.junit.Test;

public class AddTest {
    @Test
    public void addsAPrice() { new Cart().add(3); }
}
