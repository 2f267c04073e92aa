//! How often each element of the specs was reached.

use compile::ElementId;

use super::sparse::Sparse;

const PAGE: usize = 32;

/// Kept in pages, because every thread has one and most threads reach little.
#[derive(Clone, Debug, Default)]
pub(crate) struct Reached(Sparse<Option<Box<[u64; PAGE]>>>);

impl Reached {
    #[inline(always)]
    pub fn count(&mut self, element: ElementId, times: u64) {
        let index = element.0 as usize;
        match &mut self.0[index / PAGE] {
            Some(page) => page[index % PAGE] += times,
            None => self.page(index / PAGE)[index % PAGE] += times,
        }
    }

    pub fn get(&self, element: ElementId) -> u64 {
        let index = element.0 as usize;
        self.0[index / PAGE].as_ref().map_or(0, |page| page[index % PAGE])
    }

    /// The elements that were reached, in order.
    pub fn iter(&self) -> impl Iterator<Item = (ElementId, u64)> {
        let pages = self.0.iter().filter_map(|(number, page)| Some(((number * PAGE) as u32.., page.as_deref()?)));
        pages.flat_map(|(ids, page)| ids.map(ElementId).zip(*page)).filter(|&(_, count)| count > 0)
    }

    pub fn add(&mut self, other: &Reached) {
        for (number, part) in other.0.iter() {
            let Some(part) = part else { continue };
            self.page(number).iter_mut().zip(part.iter()).for_each(|(total, count)| *total += count);
        }
    }

    fn page(&mut self, number: usize) -> &mut [u64; PAGE] {
        self.0[number].get_or_insert_with(|| Box::new([0; PAGE]))
    }
}
