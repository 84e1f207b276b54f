//! Edits that no built-in pass makes.

use sidepass_ir::affine::{self, AffineMap, AffineMapOp, ValueMap};
use sidepass_ir::{Module, Place, text};

/// A module, with the affine dialect, whose one op has a block of three arguments.
fn with_three_arguments() -> (Module, sidepass_ir::Block) {
    let source = r#""my.func"() ({ ^entry(%a: index, %b: i1, %c: index): "my.end"(%c) : (index) -> () }) : () -> ()"#;
    let mut module = Module::new();
    affine::register(&mut module);
    let module = text::parse_into(module, source, "in.mlir", 1).unwrap();
    let function = module.first_op(module.body()).unwrap();
    let block = module.blocks(module.regions(function)[0])[0];
    (module, block)
}

fn verified_text(module: &Module) -> String {
    sidepass_ir::verify(module, module.root()).unwrap();
    text::print(module, &Default::default())
}

#[test]
fn the_other_arguments_keep_their_uses_when_one_is_removed() {
    let (mut module, block) = with_three_arguments();
    module.remove_block_arg(block, 1);
    let text = verified_text(&module);
    assert!(text.contains("(%a: index, %c: index):") && text.contains("\"my.end\"(%c)"), "{text}");
}

#[test]
fn a_minimum_is_made_from_the_identity_map() {
    let (mut module, block) = with_three_arguments();
    let operands = vec![module.block_args(block)[0], module.block_args(block)[2]];
    let map = ValueMap { map: AffineMap::identity(2), operands };
    AffineMapOp::create_min(&mut module, Place::Start(block), map);
    let text = verified_text(&module);
    assert!(text.contains("affine.min affine_map<(d0, d1) -> (d0, d1)>(%a, %c)"), "{text}");
}
