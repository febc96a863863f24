package template

import (
	"fmt"
	"strconv"
	"strings"
	"text/template/parse"

	"github.com/speclint/speclint/internal/parallel"
	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A template is a file, a definition or a string given to tpl. It has no tree if its source has no actions.
type template struct {
	root   *parse.ListNode
	source *trace.Source
}

// A parsing is the result of parsing one source: the source's own body and the templates that it defines, or an error.
type parsing struct {
	body        *parse.ListNode
	definitions map[string]*parse.Tree
	err         *Error
}

// A Cache holds parsed templates. Its zero value is ready to use.
type Cache struct {
	parsings parallel.Memo[parsingKey, parsing]
}

// A parsingKey has the version of Helm, because a call of a function that does not exist is a syntax error.
type parsingKey struct {
	source *trace.Source
	helm4  bool
}

func (f file) parse() parsing {
	parse := func() parsing { return parseWith(f.source, functionNamesOf(f.chart.Helm4)) }
	if f.chart.Cache == nil {
		return parse()
	}
	return f.chart.Cache.parsings.Get(parsingKey{f.source, f.chart.Helm4}, parse)
}

const (
	// maxActions bounds the parser's recursion, which has no limit of its own.
	maxActions = 50_000
	// bodyName is what the parser calls a source. Its name in Helm depends on the chart that uses it.
	bodyName = "\x00body"
)

func functionNamesOf(helm4 bool) map[string]any {
	if !helm4 {
		return functionNames()
	}
	_, names := helm4Functions()
	return names
}

// parseWith parses a source that may call the given functions.
func parseWith(source *trace.Source, functions map[string]any) parsing {
	actions := strings.Count(source.Text, "{{")
	if actions == 0 {
		return parsing{}
	}
	if actions > maxActions {
		message := fmt.Sprintf("the template has %d actions, and the limit is %d", actions, maxActions)
		return parsing{err: &Error{Cause: OverLimit, Message: message, At: trace.Pos{Source: source}}}
	}
	trees := map[string]*parse.Tree{}
	body, err := parse.New(bodyName).Parse(source.Text, "", "", trees, functions)
	if err != nil {
		return parsing{err: syntaxError(source, err)}
	}
	delete(trees, bodyName)
	return parsing{body: body.Root, definitions: trees}
}

// define adds the body under a name, and the definitions. A later definition replaces an earlier one, unless it is empty.
func (p parsing) define(templates map[string]template, name string, source *trace.Source) {
	templates[name] = template{p.body, source}
	for name, tree := range p.definitions {
		if _, defined := templates[name]; !defined || !parse.IsEmptyTree(tree.Root) {
			templates[name] = template{tree.Root, source}
		}
	}
}

// syntaxError takes apart the parser's error, which reads "template: NAME:LINE: MESSAGE".
func syntaxError(source *trace.Source, err error) *Error {
	number, message, _ := strings.Cut(strings.TrimPrefix(err.Error(), "template: "+bodyName+":"), ": ")
	line, _ := strconv.Atoi(number)
	if before, start, ok := strings.Cut(message, " started at "+bodyName+":"); ok {
		message = before
		line, _ = strconv.Atoi(start)
	}
	offset := trace.NewDocument(source.Text).Offset(line, 1)
	text, _, _ := strings.Cut(source.Text[offset:], "\n")
	column := max(0, strings.Index(text, "{{"))
	if function, ok := strings.CutSuffix(strings.TrimPrefix(message, `function "`), `" not defined`); ok {
		column = max(column, strings.Index(text, function))
		message = unknownFunction(function)
	} else if message == "unexpected EOF" {
		message = "the file ends inside an if, range, with or define; add the missing {{ end }}"
	}
	return &Error{Message: message, At: trace.Pos{Source: source, Offset: offset + column}}
}
