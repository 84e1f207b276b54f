//! Builds dumps of one function.

use fastrand::Rng;
use serde_json::{Value, json};

/// A function that is being built. Magics are chosen for the caller.
pub struct Graph(Value);

fn push(list: &mut Value, item: Value) -> &mut Value {
    let list = list.as_array_mut().expect("a list");
    list.push(item);
    list.last_mut().expect("it was just added")
}

impl Graph {
    /// An empty function. Graph type 1 is a tile graph, and 3 a block graph.
    pub fn new(name: &str, graph_type: i64) -> Graph {
        Graph(json!({
            "_opseed": 10000, "_rawid": 0, "func_magicname": format!("{name}_2"), "funcmagic": 2,
            "functype": 1, "global_tensors": [], "graphtype": graph_type, "hash": "18446744073709551557",
            "incasts": [], "kind": 3, "operations": [], "outcasts": [], "rawname": name,
            "rawtensors": [], "static": {"global_tensors": []}, "tensors": [],
        }))
    }

    fn count(&self, table: &str) -> i64 {
        super::list(&self.0[table]).len() as i64
    }

    /// Adds an FP32 tensor in UB on a raw tensor of its own, and returns its magic.
    pub fn tensor(&mut self, shape: &[i64]) -> i64 {
        let (magic, raw) = (self.count("tensors") + 1, self.count("rawtensors") + 101);
        push(
            &mut self.0["rawtensors"],
            json!({
                "datatype": 7, "format": 0, "kind": 0, "ori_rawshape": [], "rawmagic": raw, "rawshape": shape,
            }),
        );
        push(
            &mut self.0["tensors"],
            json!({
                "kind": 1, "life_range": [-1, -1], "magic": magic, "mem_id": -1, "mem_range": [0, 0],
                "mem_type": {"asis": 0, "tobe": 0}, "nodetype": 0, "offset": vec![0; shape.len()],
                "rawtensor": raw, "shape": shape, "subgraph_boundary": false, "validshape": shape,
            }),
        );
        magic
    }

    /// The object of a tensor, to change it.
    pub fn tensor_mut(&mut self, magic: i64) -> &mut Value {
        &mut self.0["tensors"][magic as usize - 1]
    }

    fn cast(&mut self, key: &str, node_type: i64, shape: &[i64]) -> i64 {
        let magic = self.tensor(shape);
        self.tensor_mut(magic)["nodetype"] = node_type.into();
        self.tensor_mut(magic)["mem_type"] = json!({"asis": 15, "tobe": 15});
        push(&mut self.0[key], json!([magic, [magic]]));
        magic
    }

    /// Adds an incast in DDR.
    pub fn incast(&mut self, shape: &[i64]) -> i64 {
        self.cast("incasts", 1, shape)
    }

    /// Adds an outcast in DDR.
    pub fn outcast(&mut self, shape: &[i64]) -> i64 {
        self.cast("outcasts", 2, shape)
    }

    /// Adds an op of latency 10, and returns its object. The first has the magic 10000.
    pub fn op(&mut self, opcode: &str, inputs: &[i64], outputs: &[i64]) -> &mut Value {
        let queue = json!({
            "core_type": 0, "event_id": 0, "gm_buf_id": 0, "offset": [], "pipe_id": 0,
            "tri_core_type": 0, "trig_pipe": 0,
        });
        let tile = json!({
            "comm": [0, 0, 0, 0, 0, 0, 0, 0, 0, 32767], "cube": ([8, 0].repeat(7)), "vec": [8, 8],
        });
        let magic = 10000 + self.count("operations");
        self.0["_opseed"] = (magic + 1).into();
        push(
            &mut self.0["operations"],
            json!({
                "ioperands": inputs, "kind": 2, "latency": 10, "ooperands": outputs, "opcode": opcode,
                "opmagic": magic, "static": {"sync_queue": queue}, "subgraphid": -1, "sync_queue": queue,
                "tile": tile,
            }),
        )
    }

    /// Adds an op with a new 8 x 8 output, and returns that.
    pub fn apply(&mut self, opcode: &str, inputs: &[i64]) -> i64 {
        let output = self.tensor(&[8, 8]);
        self.op(opcode, inputs, &[output]);
        output
    }

    /// Adds a VIEW of 8 x 8 at a row, and returns its output.
    pub fn view(&mut self, input: i64, row: i64) -> i64 {
        let output = self.tensor(&[8, 8]);
        self.op("VIEW", &[input], &[output])["attr"] = json!([0, 2, row, 0, 0, 0]);
        output
    }

    /// Adds an ASSEMBLE into a row of `output`.
    pub fn assemble(&mut self, input: i64, output: i64, row: i64) {
        let dynamic = json!([2, 3, 2, 5, 1, "i", 0, 8, 0, row]);
        self.op("ASSEMBLE", &[input], &[output])["attr"] =
            json!([0, 2, row, 0, 2, dynamic, [0, 0], 0]);
    }

    /// The function.
    pub fn function(self) -> Value {
        self.0
    }

    /// A dump of the function alone.
    pub fn dump(self) -> Value {
        json!({"entryhash": self.0["hash"], "functions": [self.0], "version": "2.0"})
    }
}

/// A tile graph as tiling makes them: one random kernel, repeated for each tile, in subgraphs
/// that differ in their offsets only. Some values are unused, and some computed twice.
pub fn random_graph(seed: u64, tiles: i64) -> Value {
    let mut graph = Graph::new("kernel", 1);
    let shape = [8 * tiles, 8];
    let (x, weights, y) = (graph.incast(&shape), graph.incast(&[8, 8]), graph.outcast(&shape));
    for tile in 0..tiles {
        let mut rng = Rng::with_seed(seed);
        let first_op = graph.count("operations") as usize;
        let mut values = vec![graph.view(x, 8 * tile), graph.view(weights, 0)];
        let rows = json!([[1, format!("sym_{}_dim_0", values[0])], [0, 8]]);
        for _ in 0..rng.usize(3..12) {
            let (opcode, arity) =
                [("EXP", 1), ("SQRT", 1), ("ADD", 2), ("A_MUL_B", 2)][rng.usize(..4)];
            let inputs: Vec<_> = (0..arity).map(|_| values[rng.usize(..values.len())]).collect();
            values.push(graph.apply(opcode, &inputs));
            if rng.u8(..4) == 0 {
                graph.tensor_mut(values[values.len() - 1])["dynvalidshape"] = rows.clone();
            }
        }
        let sum = graph.apply("ADD", &[values[0], values[values.len() - 1]]);
        graph.assemble(sum, y, 8 * tile);
        for op in &mut graph.0["operations"].as_array_mut().expect("a list")[first_op..] {
            op["subgraphid"] = (tile / 2).into();
            op["latency"] = rng.u64(10..13).into();
        }
    }
    graph.dump()
}
