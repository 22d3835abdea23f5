"""Writing an ONNX graph as Python expressions."""

from collections.abc import Callable, Sequence
from itertools import count
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

BOOL, BYTE, FLOAT = TensorProto.BOOL, TensorProto.UINT8, TensorProto.FLOAT
INDEX, INT32 = TensorProto.INT64, TensorProto.INT32

Weight = Callable[[NDArray[Any]], "Value"]
Branch = Callable[[], Sequence[Any]]


class Value:
    """A tensor in a `Graph`. Python's numbers become float32 beside it."""

    def __init__(self, graph: Graph, name: str) -> None:
        self.graph, self.name = graph, name

    def op(self, operator: str, /, *others: Any, **attributes: Any) -> Value:
        """The operator, with this as its first input."""
        return self.graph.op(operator, self, *others, **attributes)

    def to(self, element_type: int) -> Value:
        """Cast."""
        return self.op("Cast", to=element_type)

    def where(self, chosen: Any, otherwise: Any) -> Value:
        """Element by element, with this as the condition."""
        return self.op("Where", chosen, otherwise)

    def reduced(self, operator: str, *axes: int) -> Value:
        """Such as "Max", over these axes or over all."""
        return self.op(f"Reduce{operator}", *([np.array(axes)] if axes else []), keepdims=0)

    def __getitem__(self, index: int | list[int]) -> Value:
        return self.op("Gather", np.array(index))

    def __add__(self, other: Any) -> Value:
        return self.op("Add", other)

    def __sub__(self, other: Any) -> Value:
        return self.op("Sub", other)

    def __mul__(self, other: Any) -> Value:
        return self.op("Mul", other)

    def __truediv__(self, other: Any) -> Value:
        return self.op("Div", other)

    def __gt__(self, other: Any) -> Value:
        return self.op("Greater", other)

    def __ge__(self, other: Any) -> Value:
        return self.op("GreaterOrEqual", other)

    def __and__(self, other: Any) -> Value:
        return self.op("And", other)

    def __or__(self, other: Any) -> Value:
        return self.op("Or", other)

    def __invert__(self) -> Value:
        return self.op("Not")


class Graph:
    """Nodes go into the branch or loop body that is being written."""

    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self._names = (f"v{number}" for number in count())

    def value(self, given: Any) -> Value:
        """A constant, unless it is a `Value` already. Only arrays and bools keep their type."""
        if isinstance(given, Value):
            return given
        array = np.asarray(given, None if isinstance(given, np.ndarray | bool) else np.float32)
        return self.op("Constant", value=numpy_helper.from_array(array))

    def op(self, operator: str, /, *inputs: Any, **attributes: Any) -> Value:
        """An operator with one output. None is an input that is left out."""
        return self._node(operator, inputs, 1, **attributes)[0]

    def run(self, model: onnx.ModelProto, pixels: Value, weight: Weight | None = None) -> Value:
        """The model's output. `weight` may store its weights otherwise.

        Each call copies them: with weights from an outer scope, a runtime takes twice as long.
        """
        names = {model.graph.input[0].name: pixels.name, "": ""}
        for tensor in model.graph.initializer:
            names[tensor.name] = (weight or self.value)(numpy_helper.to_array(tensor)).name
        for original in model.graph.node:
            names |= {name: next(self._names) for name in original.output if name}
            inputs, outputs = ([names[n] for n in ns] for ns in (original.input, original.output))
            self.nodes.append(helper.make_node(original.op_type, inputs, outputs))
            self.nodes[-1].attribute.extend(original.attribute)
        return Value(self, names[model.graph.output[0].name])

    def branch(self, condition: Value, then: Branch, otherwise: Branch) -> list[Value]:
        """What one of the two gives. The other does not run."""
        first, second = (self._subgraph([], write) for write in (then, otherwise))
        return self._node(
            "If", [condition], len(first.output), then_branch=first, else_branch=second
        )

    def loop(
        self, most: Any, begin: Any, state: Sequence[Any], body: Callable[..., Sequence[Any]]
    ) -> list[Value]:
        """The state after at most `most` turns, or none unless `begin` holds.

        `body` takes the turn's number and the state. It gives whether to go on, and the next state.
        """
        turn, going, *carried = (Value(self, next(self._names)) for _ in range(len(state) + 2))
        inputs = [
            helper.make_tensor_value_info(turn.name, INDEX, []),
            helper.make_tensor_value_info(going.name, BOOL, []),
            *(helper.make_empty_tensor_value_info(value.name) for value in carried),
        ]
        subgraph = self._subgraph(inputs, lambda: body(turn.to(FLOAT), *carried))
        return self._node(
            "Loop", [self.value(most).to(INDEX), begin, *state], len(state), body=subgraph
        )

    def _node(self, operator: str, inputs: Sequence[Any], count: int, **more: Any) -> list[Value]:
        names = ["" if given is None else self.value(given).name for given in inputs]
        outputs = [next(self._names) for _ in range(count)]
        self.nodes.append(helper.make_node(operator, names, outputs, **more))
        return [Value(self, name) for name in outputs]

    def _subgraph(self, inputs: list[onnx.ValueInfoProto], write: Branch) -> onnx.GraphProto:
        outer, self.nodes = self.nodes, []
        results = [self.op("Identity", result).name for result in write()]
        outputs = [*map(helper.make_empty_tensor_value_info, results)]
        nodes, self.nodes = self.nodes, outer
        return helper.make_graph(nodes, next(self._names), inputs, outputs)
