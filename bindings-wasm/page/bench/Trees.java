/** Fills the example's B-trees for about a million events. */
public class Trees {
    public static void main(String[] args) {
        for (int round = 0; round < 104; round++) {
            Tree tree = new Tree();
            for (int n = 1; n <= 360; n++) tree.insert((n + round) * 7919 % 10007);
        }
    }
}
