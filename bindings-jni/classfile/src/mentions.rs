//! Finds the classes that a class was compiled against.

use crate::ClassFile;

impl ClassFile<'_> {
    /// The internal names of the classes in its constant pool, and in the descriptors there. Some come more than once.
    pub fn mentions(&self) -> Vec<String> {
        let texts = Vec::from_iter((1..self.pool.count()).filter_map(|index| self.pool.text(index).ok()));
        let descriptors = texts.iter().filter(|text| text.starts_with(['(', '[', 'L']));
        let parts = descriptors.flat_map(|text| text.split_inclusive(';')).filter_map(|part| part.strip_suffix(';'));
        // Before its `L` stand only brackets, and the letters of primitive types.
        let described = parts.filter_map(|part| Some(part.split_once('L')?.1.to_owned()));
        described.chain(self.pool.class_names().map(String::from)).collect()
    }
}
