//! Seeing through magics and free order: the structural hash, `normalize` and `diff`.

mod canonical;
pub(crate) mod change;
pub(crate) mod diff;
mod flow;
mod matcher;
mod matching;
mod model;
pub(crate) mod normalize;

use indexmap::IndexSet;
use sidepass_ir::Module;

use self::change::DiffOptions;
use self::model::{Modeller, Texts};
use crate::dialect::{Entity, Function, Operation};

impl Function {
    /// A hash of the graph that depends on no magic, and on the order of the ops only if the
    /// graph [is scheduled](Function::is_scheduled). It may change between releases of sidepass.
    pub fn structural_hash(self, m: &Module) -> u64 {
        canonical::hash(
            &Modeller::new(m, &DiffOptions::default()).function(self, &mut Texts::default()),
        )
    }
}

impl Operation {
    /// A hash of the op and its tensors that depends on no magic, nor on where the op stands.
    pub fn structural_hash(self, m: &Module) -> u64 {
        let tensors = [self.inputs(m), self.outputs(m), self.depend_operands(m)].concat();
        let declarations =
            tensors.iter().flat_map(|t| [(Entity::Tensor, t.op(m)), (Entity::Raw, t.raw(m).op(m))]);
        let entities: IndexSet<_> =
            [(Entity::Operation, self.op())].into_iter().chain(declarations).collect();
        let model = Modeller::new(m, &DiffOptions::default())
            .model(entities.into_iter(), &mut Texts::default());
        model::mix(model.nodes[0].label, canonical::hash(&model))
    }
}
