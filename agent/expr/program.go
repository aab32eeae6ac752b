package expr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"

	"hostfit.dev/hostfit/agent/facts"
)

// program is one checked expression.
type program struct {
	lang    *language
	planned cel.Program
}

// compile checks an expression and makes it ready to run.
func compile(source, variable string, reads *Reads, options ...cel.ProgramOption) (program, *cel.Ast, error) {
	lang, checked, err := analyse(source, variable, reads)
	if err != nil {
		return program{}, nil, err
	}
	compiled, err := lang.plan(checked, options...)
	return compiled, checked, err
}

// analyse checks an expression that may use the facts and one further variable, and adds what it reads to reads.
func analyse(source, variable string, reads *Reads) (*language, *cel.Ast, error) {
	lang, err := theLanguage()
	if err != nil {
		return nil, nil, err
	}
	checked, err := lang.check(source)
	if err != nil {
		return nil, nil, err
	}
	for _, used := range reads.collect(lang, checked.NativeRep()) {
		_, allowed := lang.fields[used]
		if used == facts.HealthPath || used == Node {
			allowed = variable == Labels
		}
		if !allowed && used != variable {
			return nil, nil, fmt.Errorf("%s cannot be used here", used)
		}
	}
	if reads.Fact(filesPath) || reads.Fact(logMatchesPath) {
		err = reads.collectHealthKeys(checked.NativeRep())
	}
	return lang, checked, err
}

func (l *language) plan(checked *cel.Ast, options ...cel.ProgramOption) (program, error) {
	planned, err := l.env.Program(checked, append(options, cel.CostLimit(MaxCost), cel.CustomDecoratorV2(l.bound))...)
	return program{l, planned}, err
}

func (l *language) check(source string) (*cel.Ast, error) {
	text := common.NewTextSource(source)
	parsed, syntax := l.parser.Parse(text)
	if len(syntax.GetErrors()) > 0 {
		return nil, locate(syntax.GetErrors()[0])
	}
	if ast.ExceedsDepth(parsed, maxTreeDepth) {
		return nil, fmt.Errorf("the expression is nested more than %d deep, counting several levels for each map(), all() and the like", maxTreeDepth)
	}
	// The library takes another parser's tree only as protobuf, which is slow. So an empty tree is loaded, and then replaced.
	unchecked := cel.ParsedExprToAstWithSource(nil, text)
	*unchecked.NativeRep() = *parsed
	checked, issues := l.env.Check(unchecked)
	if issues.Err() != nil {
		return nil, locate(issues.Errors()[0])
	}
	return checked, nil
}

// locate puts a compiler's error on one line, with its position in the expression.
func locate(problem *common.Error) error {
	message := strings.TrimSuffix(problem.Message, " (in container '')")
	switch at := problem.Location; {
	case at.Line() > 1:
		return fmt.Errorf("%s (line %d, column %d of the expression)", message, at.Line(), at.Column()+1)
	case at.Line() == 1:
		return fmt.Errorf("%s (column %d of the expression)", message, at.Column()+1)
	}
	return errors.New(message)
}

func (p program) run(scope Scope) (ref.Val, *cel.EvalDetails, error) {
	value, details, err := p.planned.Eval(activation{scope, p.lang.fields})
	if cancelled := (interpreter.EvalCancelledError{}); errors.As(err, &cancelled) {
		err = fmt.Errorf("the expression is over its cost limit of %d: %w", MaxCost, err)
	}
	return value, details, err
}

// gives reports whether an expression's type is one of the kinds, or is only known when it runs.
func gives(checked *cel.Ast, kinds ...types.Kind) bool {
	kind := checked.OutputType().Kind()
	return kind == types.DynKind || slices.Contains(kinds, kind)
}
