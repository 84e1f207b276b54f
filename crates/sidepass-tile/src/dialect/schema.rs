//! What is known about each key of a dump, as data. A key that is not listed is kept as it is.

use serde_json::Value as Json;

use super::form::Form::{self, *};
use super::{DataType, Entity, FunctionType, GraphType, Memory, Pipe, Table};

const INTS: Form = List(&Int);
const SYMS: Form = List(&Sym);
const MEMORY: Form = Named(&Memory::NUMBERING);
const PIPE: Form = Named(&Pipe::NUMBERING);
const FUNCTION: Form = Magic(Table::Of(Entity::Function));
const OP: Form = Magic(Table::Of(Entity::Operation));
const TENSOR: Form = Magic(Table::Of(Entity::Tensor));
const RAW: Form = Magic(Table::Of(Entity::Raw));
const CASTS: Form = List(&Tuple(&[TENSOR, INTS]));
const LEAF_PARAMS: Form = Nullable(&List(&Record(&[("ddrId", RAW), ("name", VarName)])));
const CALL_PARAMS: Form =
    Nullable(&List(&Record(&[("op_magic", Magic(Table::TileOp)), ("tensor", TENSOR)])));

const PROGRAM_FORMS: &[(&str, Form)] = &[("curr_funcmagic", FUNCTION)];

const LOOP: Form = Record(&[
    ("begin", Sym),
    ("end", Sym),
    ("originalBegin", Sym),
    ("originalEnd", Sym),
    ("paths", Nullable(&List(&Tuple(&[OP, Nullable(&List(&Tuple(&[Sym, Any])))])))),
    ("step", Sym),
]);

const FUNCTION_FORMS: &[(&str, Form)] = &[
    ("dynamic", LOOP),
    ("func_magicname", Text),
    ("funcmagic", FUNCTION),
    ("functype", Named(&FunctionType::NUMBERING)),
    ("global_tensors", List(&TENSOR)),
    ("graphtype", Named(&GraphType::NUMBERING)),
    ("incasts", CASTS),
    ("outcasts", CASTS),
    ("parent_funcmagic", FUNCTION),
    ("programs", List(&FUNCTION)),
    ("rawname", Text),
    ("root_func_magic", FUNCTION),
    ("static", Record(&[])),
    (
        "subfunc_param",
        Record(&[("incasts", LEAF_PARAMS), ("outcasts", LEAF_PARAMS), ("tensors", LEAF_PARAMS)]),
    ),
];

const INVOCATION: Form = Record(&[
    ("incast_params", CALL_PARAMS),
    ("outcast_params", CALL_PARAMS),
    ("tensor_params", CALL_PARAMS),
]);

const OPERATION_FORMS: &[(&str, Form)] = &[
    ("attr", Detail),
    ("invoke_info", INVOCATION),
    ("latency", Int),
    ("op_attr", NamedAttrs),
    ("opmagic", OP),
    ("program_funcmagic", FUNCTION),
    ("static", Record(&[])),
    ("subgraphid", Int),
    ("sync_queue", Record(&[("pipe_id", PIPE), ("trig_pipe", PIPE)])),
    ("tile", Tile),
];

const TENSOR_FORMS: &[(&str, Form)] = &[
    ("dynoffset", SYMS),
    ("dynvalidshape", SYMS),
    ("life_range", INTS),
    ("magic", TENSOR),
    ("mem_id", Magic(Table::Storage)),
    ("mem_range", INTS),
    ("mem_type", Nullable(&Record(&[("asis", MEMORY), ("tobe", MEMORY)]))),
    ("nodetype", Int),
    ("offset", INTS),
    ("shape", INTS),
    ("storage", Record(&[("type", MEMORY)])),
    ("subgraphid", Int),
    ("validshape", INTS),
];

const RAW_FORMS: &[(&str, Form)] = &[
    ("actual_rawmagic", RAW),
    ("datatype", Named(&DataType::NUMBERING)),
    ("format", Int),
    ("ori_rawshape", INTS),
    ("rawmagic", RAW),
    ("rawshape", INTS),
    ("symbol", Text),
];

const IDLE_SYNC_QUEUE: &str = r#"{"core_type": 0, "event_id": 0, "gm_buf_id": 0, "offset": [],
    "pipe_id": 0, "tri_core_type": 0, "trig_pipe": 0}"#;

impl Entity {
    pub fn form(self, key: &str) -> &'static Form {
        let forms = match self {
            Entity::Program => PROGRAM_FORMS,
            Entity::Function => FUNCTION_FORMS,
            Entity::Operation => OPERATION_FORMS,
            Entity::Tensor => TENSOR_FORMS,
            Entity::Raw => RAW_FORMS,
        };
        Form::of_key(forms, key)
    }

    /// The keys that the IR leaves out when they have this value, which is given as JSON.
    pub fn defaults(self) -> &'static [(&'static str, &'static str)] {
        match self {
            Entity::Program => &[("version", r#""2.0""#)],
            Entity::Function => {
                &[("global_tensors", "[]"), ("incasts", "[]"), ("kind", "3"), ("outcasts", "[]")]
            }
            Entity::Operation => {
                &[("kind", "2"), ("subgraphid", "-1"), ("sync_queue", IDLE_SYNC_QUEUE)]
            }
            Entity::Tensor => &[
                ("kind", "1"),
                ("life_range", "[-1, -1]"),
                ("mem_id", "-1"),
                ("mem_range", "[0, 0]"),
                ("nodetype", "0"),
                ("subgraph_boundary", "false"),
            ],
            Entity::Raw => &[("format", "0"), ("kind", "0"), ("ori_rawshape", "[]")],
        }
    }

    pub fn is_default(self, key: &str, value: &Json) -> bool {
        let default = self.defaults().iter().find(|default| default.0 == key);
        default
            .is_some_and(|default| default.1.parse::<Json>().is_ok_and(|default| default == *value))
    }
}
