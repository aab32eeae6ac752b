package rule

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template"
	"text/template/parse"
	"time"
)

// The limits of one template on one node. A rule runs on every node at once,
// so one that never ended would take down the whole fleet's agents.
const (
	maxPrintedBytes = 256 << 10
	// maxValueBytes bounds what goes into one function call, and what comes out.
	maxValueBytes = 1 << 20
	maxDepth      = 32
	// maxWork is counted in bytes that functions return, plus a cost for each part of a loop's body or of a template
	// that is called. The latter is higher because it takes stack.
	maxWork      = 32 << 20
	loopPartCost = 128
	callPartCost = 2048
	// maxTime catches what the count misjudges.
	maxTime = 2 * time.Second
	// itemBytes is the size of a number, and of a place in a list or map.
	itemBytes = 16
)

var (
	errTooMuchWork = errors.New("the template does too much work")
	errTooLarge    = fmt.Errorf("a value in the template is over %d bytes, or nested more than %d deep", maxValueBytes, maxDepth)
	errTooLong     = fmt.Errorf("the template prints more than %d bytes", maxPrintedBytes)
)

// meter stops a template that is past its limits. text/template has none of its own, and cannot be interrupted.
type meter struct {
	work     int
	deadline time.Time
	printed  strings.Builder
}

func (m *meter) run(t *template.Template, matches []matched) (string, error) {
	*m = meter{deadline: time.Now().Add(maxTime)}
	defer m.printed.Reset()
	for _, data := range matches {
		if err := t.Execute(m, data); err != nil {
			// Where a limit was reached is of no use, and may be in a part that instrument added.
			for _, limit := range []error{errTooMuchWork, errTooLarge} {
				if errors.Is(err, limit) {
					return "", limit
				}
			}
			return "", err
		}
		m.printed.WriteByte('\n')
	}
	return m.printed.String(), nil
}

func (m *meter) Write(text []byte) (int, error) {
	if m.printed.Len()+len(text) > maxPrintedBytes {
		return 0, errTooLong
	}
	return m.printed.Write(text)
}

// spend panics past the limit. text/template turns a function's panic into the template's error.
func (m *meter) spend(work int) {
	if m.work += work; m.work > maxWork || time.Now().After(m.deadline) {
		panic(errTooMuchWork)
	}
}

// instrument makes loops and calls of other templates pay, and has each value measured before it is printed.
func (m *meter) instrument(t *template.Template) {
	t.Funcs(template.FuncMap{
		"_spend":   func(work int) string { m.spend(work); return "" },
		"_measure": func(value any) any { m.spend(measure(reflect.ValueOf(value))); return value },
	})
	for _, defined := range t.Templates() {
		charge(defined.Root, callPartCost*instrumentList(defined.Root))
	}
}

// instrumentList gives the number of parts in the list, nested ones included.
func instrumentList(list *parse.ListNode) (parts int) {
	if list == nil {
		return 0
	}
	for _, node := range list.Nodes {
		switch n := node.(type) {
		case *parse.ActionNode:
			if len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, call("_measure"))
			}
		case *parse.IfNode:
			parts += instrumentList(n.List) + instrumentList(n.ElseList)
		case *parse.WithNode:
			parts += instrumentList(n.List) + instrumentList(n.ElseList)
		case *parse.RangeNode:
			body := instrumentList(n.List)
			charge(n.List, loopPartCost*(1+body))
			parts += body + instrumentList(n.ElseList)
		}
	}
	return parts + len(list.Nodes)
}

func charge(list *parse.ListNode, work int) {
	amount := &parse.NumberNode{NodeType: parse.NodeNumber, IsInt: true, Int64: int64(work)}
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Cmds: []*parse.CommandNode{call("_spend", amount)}}
	list.Nodes = slices.Insert(list.Nodes, 0, parse.Node(&parse.ActionNode{NodeType: parse.NodeAction, Pipe: pipe}))
}

func call(function string, arguments ...parse.Node) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Args: append([]parse.Node{parse.NewIdentifier(function)}, arguments...)}
}

// wrap makes each function check its arguments and pay for its result.
func (m *meter) wrap(functions template.FuncMap) template.FuncMap {
	for name, function := range functions {
		inner := reflect.ValueOf(function)
		invoke := inner.Call
		if inner.Type().IsVariadic() {
			invoke = inner.CallSlice
		}
		functions[name] = reflect.MakeFunc(inner.Type(), func(arguments []reflect.Value) []reflect.Value {
			measure(arguments...)
			if growth(name, arguments) > maxValueBytes {
				panic(errTooLarge)
			}
			results := invoke(arguments)
			m.spend(measure(results[0]))
			return results
		}).Interface()
	}
	return functions
}

// growth bounds what a function makes or does, for those that can go far beyond the size of their arguments.
func growth(function string, arguments []reflect.Value) float64 {
	count := func(i int) float64 { return math.Abs(float64(arguments[i].Int())) }
	size := func(i int) float64 { return float64(1 + measure(arguments[i])) }
	switch name := strings.ToLower(strings.TrimPrefix(function, "must")); name {
	case "until":
		return itemBytes * count(0)
	case "untilstep":
		return itemBytes * (count(0) + count(1) + count(2))
	case "seq":
		var span float64
		for _, bound := range arguments[0].Seq2() {
			span += math.Abs(float64(bound.Int()))
		}
		return itemBytes * span
	case "repeat", "indent", "nindent":
		return count(0) * size(1)
	case "join":
		return size(0) * size(1) / itemBytes
	case "uniq":
		return size(0) * size(0) / maxPrintedBytes * itemBytes
	case "without":
		return size(0) * size(1) / itemBytes / itemBytes
	case "printf":
		return float64(strings.Count(arguments[0].String(), "%")) * (maxWidth + size(1))
	case "replace", "regexreplaceall", "regexreplaceallliteral":
		return size(1) * size(2)
	case "regexmatch", "regexfind", "regexfindall", "regexsplit":
		return size(0) * size(1)
	}
	return 0
}

const maxWidth = 999

var wideVerb = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[^a-zA-Z%]*(\*|\d{4})`) })

func sprintf(format string, arguments ...any) (string, error) {
	if wideVerb().MatchString(strings.ReplaceAll(format, "%%", "")) {
		return "", fmt.Errorf("a width must be a number up to %d", maxWidth)
	}
	return fmt.Sprintf(format, arguments...), nil
}

// measure gives the size of some values, and panics past the limit. A map that holds itself is too deep.
func measure(values ...reflect.Value) (size int) {
	var walk func(value reflect.Value, depth int)
	walk = func(value reflect.Value, depth int) {
		switch value.Kind() {
		case reflect.String:
			size += value.Len()
		case reflect.Interface:
			walk(value.Elem(), depth)
		case reflect.Slice, reflect.Map:
			if depth > maxDepth {
				panic(errTooLarge)
			}
			for key, item := range value.Seq2() {
				walk(key, depth+1)
				walk(item, depth+1)
			}
		default:
			size += itemBytes
		}
		if size > maxValueBytes {
			panic(errTooLarge)
		}
	}
	for _, value := range values {
		walk(value, 0)
	}
	return size
}
