//! What each kind of spec has to do at a call, worked out once for each method and type of receiver.

use base::memo::Memo;
use base::names::SpecId;
use base::types::{MethodId, TypeDecl, TypeId};

use super::Watch;
use crate::link::{activity, contract, sequence, state};

/// What each kind of spec has to do at a call of one method on one type of receiver.
#[derive(Debug)]
pub(crate) struct Dispatch {
    pub watch: Watch,
    /// The specs that have anything to do. The call is not watched if there is none.
    pub specs: Vec<SpecId>,
    /// A bit for each of the program's `beneath`s that the call fits.
    pub encloses: u64,
    pub contract: contract::Dispatch,
    pub sequence: sequence::Dispatch,
    pub state: state::Dispatch,
    pub activity: activity::Dispatch,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct DispatchId(u32);

/// It only grows, and is read without a lock.
#[derive(Default)]
pub(crate) struct DispatchTable {
    by_type: boxcar::Vec<OfType>,
    all: boxcar::Vec<Dispatch>,
}

struct OfType {
    contracts: contract::Bindings,
    /// By the type's own methods, and then by the type that receives the call.
    by_method: Box<[Memo<DispatchId>]>,
}

impl DispatchTable {
    /// Makes room for the type that is about to be declared.
    pub fn add_type(&self, decl: &TypeDecl) {
        let by_method = decl.methods.iter().map(|_| Memo::default()).collect();
        self.by_type.push(OfType { contracts: contract::Bindings::default(), by_method });
    }

    pub fn contracts(&self, ty: TypeId) -> &contract::Bindings {
        &self.by_type[ty.0 as usize].contracts
    }

    #[inline]
    pub fn id(&self, ty: TypeId, method: MethodId, work_out: impl Fn() -> Dispatch) -> DispatchId {
        let known = &self.by_type[method.owner.0 as usize].by_method[method.index as usize];
        *known.get_or(ty.0.into(), || DispatchId(self.all.push(work_out()) as u32))
    }

    #[inline]
    pub fn get(&self, id: DispatchId) -> &Dispatch {
        &self.all[id.0 as usize]
    }
}
