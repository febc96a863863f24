package operator

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/google/cel-go/cel"
	"sigs.k8s.io/kustomize/kyaml/yaml"

	"github.com/speclint/speclint/render/manifest"
)

// An expression gives a value. It is either paths, of which the first that leads to a value counts, or a CEL program.
type expression struct {
	// paths has, for a program, the paths that it mentions.
	paths []manifest.Path
	// fallback is the constant after the last |, if there is one.
	fallback *yaml.Node
	program  cel.Program
}

// isRequired reports whether the expression is paths of which one must match.
func (e *expression) isRequired() bool { return e.program == nil && e.fallback == nil }

const pathSyntax = `[A-Za-z_]\w*(?:\.\??\w+|\[\??(?:'[^']*'|"[^"]*"|\d+)\])*`

var (
	plainPath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^` + pathSyntax + `$`) })
	// mention matches a string, so as to pass over it, or a path and the parenthesis that makes its last key a function.
	mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`'[^']*'|"[^"]*"|(` + pathSyntax + `)(\(?)`) })
	pathKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[\??(?:'([^']*)'|"([^"]*)"|(\d+))\]|\??([^.\[]+)`) })
)

// expressions caches what parse returns, by its text. Most objects of a run share a few mappings.
var expressions sync.Map

// parse reads the value of a key that takes a path: "spec.size", "spec.a | spec.b | 1", or "${CEL}".
func parse(text string) (*expression, error) {
	if cached, ok := expressions.Load(text); ok {
		return cached.(*expression), nil
	}
	e, err := parseAnew(strings.TrimSpace(text))
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", text, err)
	}
	expressions.Store(text, e)
	return e, nil
}

func parseAnew(text string) (*expression, error) {
	inner, braced := strings.CutPrefix(text, "${")
	if !braced {
		return parsePaths(text)
	}
	if closingBrace(inner) != len(inner)-1 || inner == "" {
		return nil, errors.New("an expression starts with ${ and ends with its }")
	}
	inner = inner[:len(inner)-1]
	needsCEL := func(part string) bool {
		part = strings.TrimSpace(part)
		return constant(part) == nil && !plainPath().MatchString(part)
	}
	if !slices.ContainsFunc(strings.Split(inner, "|"), needsCEL) {
		return parsePaths(inner)
	}
	program, err := compile(inner)
	e := &expression{program: program}
	for _, match := range mention().FindAllStringSubmatch(inner, -1) {
		path := keysOf(match[1])
		if match[2] != "" {
			path = path[:len(path)-1]
		}
		if len(path) > 0 {
			e.paths = append(e.paths, path)
		}
	}
	return e, err
}

func parsePaths(text string) (*expression, error) {
	e := &expression{}
	for part := range strings.SplitSeq(text, "|") {
		part = strings.TrimSpace(part)
		if e.fallback != nil {
			return nil, errors.New("a constant must come last")
		}
		e.fallback = constant(part)
		if e.fallback != nil {
			continue
		}
		path := keysOf(part)
		if len(path) == 0 {
			return nil, errors.New("a path is missing")
		}
		e.paths = append(e.paths, path)
	}
	return e, nil
}

// constant returns the value of a number, true, false, null or a string in single quotes, and nil for any other text.
func constant(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Value: text}
	_, err := strconv.Atoi(text)
	switch {
	case err == nil:
		node.Tag = yaml.NodeTagInt
	case text == "true" || text == "false":
		node.Tag = yaml.NodeTagBool
	case text == "null":
		node.Tag = yaml.NodeTagNull
	case strings.Count(text, "'") == 2 && text[0] == '\'' && text[len(text)-1] == '\'':
		node.Tag, node.Value = yaml.NodeTagString, text[1:len(text)-1]
	default:
		return nil
	}
	return node
}

func keysOf(path string) manifest.Path {
	var keys manifest.Path
	for _, match := range pathKey().FindAllStringSubmatch(path, -1) {
		keys = append(keys, strings.Join(match[1:], ""))
	}
	return keys
}

// closingBrace returns the index of the } that ends an expression, in the text that follows its ${, or -1.
func closingBrace(text string) int {
	depth, quote := 0, rune(0)
	for i, r := range text {
		switch {
		case quote != 0:
			if r == quote {
				quote = 0
			}
		case r == '\'' || r == '"':
			quote = r
		case r == '{':
			depth++
		case r == '}' && depth == 0:
			return i
		case r == '}':
			depth--
		}
	}
	return -1
}

// splitText cuts a text into its expressions, each with its ${ and }, and the plain text between them.
func splitText(text string) []string {
	var pieces []string
	for text != "" {
		end := strings.Index(text, "${")
		if end == 0 {
			end = len("${}") + closingBrace(text[2:])
		}
		if end < 0 || text[:end] == "${" {
			end = len(text) // with no closing brace, parse refuses it
		}
		pieces, text = append(pieces, text[:end]), text[end:]
	}
	return pieces
}

func isExpression(piece string) bool { return strings.HasPrefix(piece, "${") }
