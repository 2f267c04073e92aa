package shop;

import org.junit.Test;

public class GiftTest {
    @Test
    public void addsAGift() { new Cart().add(0); }
}
