package expr

import (
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

// maxWork bounds the product of the sizes that one call multiplies.
const maxWork = 1 << 22

// workOf estimates the functions whose time or result grows with a product of
// their arguments. CEL charges for a call after it has run, and by then one of
// these could have taken all memory on every node.
func workOf(function string) func(args []ref.Val) int64 {
	switch function {
	case "replace":
		return func(args []ref.Val) int64 { return sizeOf(args[0]) * sizeOf(args[2]) }
	case "join", "indexOf", "lastIndexOf":
		return func(args []ref.Val) int64 {
			if len(args) == 1 {
				return 0
			}
			return sizeOf(args[0]) * sizeOf(args[1])
		}
	case "distinct":
		return func(args []ref.Val) int64 { return sizeOf(args[0]) * sizeOf(args[0]) }
	}
	return nil
}

func sizeOf(value ref.Val) int64 {
	if sizer, ok := value.(traits.Sizer); ok {
		size, _ := sizer.Size().(types.Int)
		return int64(size)
	}
	return 0
}

// bound makes those functions look at their arguments first.
func (l *language) bound(planned interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := planned.(interpreter.InterpretableCall)
	if !ok || workOf(call.Function()) == nil {
		return planned, nil
	}
	name, work := call.Function(), workOf(call.Function())
	bindings, err := l.env.Functions()[name].Bindings()
	for _, binding := range bindings {
		if binding.Operator != name {
			continue
		}
		planned = interpreter.NewCall(call.ID(), name, call.OverloadID(), call.Args(), func(args ...ref.Val) ref.Val {
			switch {
			case work(args) > maxWork:
				return types.NewErr("the arguments of %s are too large for the cost limit", name)
			case binding.Function != nil:
				return binding.Function(args...)
			}
			return binding.Unary(args[0])
		})
	}
	return planned, err
}
