//! A map that only grows and is read without a lock, for what the linkage works out once.

use once_cell::race::OnceBox;

const FAN_OUT_BITS: u32 = 2;

struct Node<V> {
    key: u64,
    value: V,
    children: [OnceBox<Node<V>>; 1 << FAN_OUT_BITS],
}

/// A trie on the key's low bits with an entry in every node. Most memos hold one entry, found in a single step.
pub struct Memo<V>(OnceBox<Node<V>>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(OnceBox::new())
    }
}

impl<V> Memo<V> {
    /// In no particular order.
    pub fn keys(&self) -> Vec<u64> {
        let (mut keys, mut slots) = (Vec::new(), vec![&self.0]);
        while let Some(slot) = slots.pop() {
            keys.extend(slot.get().map(|node| node.key));
            slots.extend(slot.get().into_iter().flat_map(|node| &node.children));
        }
        keys
    }

    /// Racing threads may each call `make`, and all get the same one of the results.
    #[inline]
    pub fn get_or(&self, key: u64, mut make: impl FnMut() -> V) -> &V {
        let mut slot = &self.0;
        let mut path = key;
        loop {
            let node = slot.get_or_init(|| Box::new(Node { key, value: make(), children: Default::default() }));
            if node.key == key {
                return &node.value;
            }
            slot = &node.children[(path % (1 << FAN_OUT_BITS)) as usize];
            path >>= FAN_OUT_BITS;
        }
    }
}
