package template

import (
	"math"
	"reflect"
	"regexp/syntax"
	"strings"

	"github.com/speclint/speclint/render/internal/helm/trace"
)

// The guards are for functions whose result or running time can be far larger than their arguments.

// extent is an argument's value if it is an integer, and else its length.
func extent(arg trace.Value) float64 {
	switch v := reflect.ValueOf(arg.Data); v.Kind() {
	case reflect.Int:
		return float64(v.Int())
	case reflect.String, reflect.Slice, reflect.Map:
		return float64(v.Len())
	default:
		return 0
	}
}

// guardProduct is for a function that can repeat one argument as often as the extent of another.
func guardProduct(a, b int) func(*run, []trace.Value) {
	return func(r *run, args []trace.Value) { r.reserve(extent(args[a]) * extent(args[b])) }
}

func guardIndent(r *run, args []trace.Value) {
	r.reserve(extent(args[0]) * float64(1+strings.Count(r.string(args[1]), "\n")))
}

func guardReplace(r *run, args []trace.Value) {
	r.reserve(extent(args[1]) * float64(strings.Count(r.string(args[2]), r.string(args[0]))))
}

func guardSplit(r *run, args []trace.Value) {
	r.reserve(64 * float64(strings.Count(r.string(args[len(args)-1]), r.string(args[0]))))
}

// guardSequence is for until, untilStep and seq, whose arguments are an end, or a start and an end with a step.
func guardSequence(step, end int) func(*run, []trace.Value) {
	return func(r *run, args []trace.Value) {
		var count float64
		switch len(args) {
		case 1:
			count = extent(args[0])
		case 2:
			count = extent(args[1]) - extent(args[0])
		case 3:
			count = (extent(args[end]) - extent(args[0])) / max(1, math.Abs(extent(args[step])))
		}
		for _, arg := range args {
			if math.Abs(extent(arg)) > 1<<53 { // the loop's counter could wrap, and so never end
				count = math.Inf(1)
			}
		}
		r.reserve(32 * math.Abs(count))
	}
}

// guardPrintf allows for widths, and for verbs that print one argument again and again.
func guardPrintf(r *run, args []trace.Value) {
	const maxWidth = 10_000_000 // what fmt accepts
	format := r.string(args[0])
	perValue, inVerb, width := 0.0, false, 0.0
	for _, c := range []byte(format) {
		switch {
		case !inVerb:
			inVerb = c == '%'
		case c >= '0' && c <= '9':
			width = min(10*width+float64(c-'0'), maxWidth)
		case c == '*':
			perValue += maxWidth / 10
		default:
			perValue, width = perValue+width, 0
			inVerb = strings.IndexByte("+-# .[]", c) >= 0
		}
	}
	if perValue == 0 && !strings.Contains(format, "[") {
		return
	}
	for _, arg := range args[1:] {
		size := float64(r.weigh(arg.Data))
		if kind := reflect.ValueOf(arg.Data).Kind(); kind == reflect.Map || kind == reflect.Slice {
			r.reserve(perValue * size / 4) // a width pads each item
		}
		r.reserve(perValue + size*float64(strings.Count(format, "[")))
	}
}

// guardPairwise is for functions that compare each item of a list with each of the others, or with each argument.
func guardPairwise(r *run, args []trace.Value) {
	others := float64(len(args) - 1)
	if len(args) == 1 {
		others = extent(args[0])
	}
	r.spendMany(others * float64(r.weigh(args[0].Data)) / bytesPerStep)
}

// guardRegexp counts the worst case of matching, which is the size of the compiled pattern for each byte of text.
func guardRegexp(r *run, args []trace.Value) {
	pattern, size := r.string(args[0]), extent(args[0])
	if strings.Contains(pattern, "{") {
		if parsed, err := syntax.Parse(pattern, syntax.Perl); err == nil {
			size = patternSize(parsed)
		}
	}
	r.spendMany(size + size*extent(args[1])/64)
	if len(args) == 3 {
		if replacement, ok := args[2].Data.(string); ok {
			r.reserve(float64(len(replacement)) * (extent(args[1]) + 1) / 2)
		} else {
			r.reserve(16 * extent(args[1]))
		}
	}
}

func patternSize(re *syntax.Regexp) float64 {
	size := float64(1 + len(re.Rune)/2)
	for _, sub := range re.Sub {
		size += patternSize(sub)
	}
	return size * float64(max(1, re.Min, re.Max))
}

// guardSlow is for a function that is slow by design.
func guardSlow(r *run, _ []trace.Value) { r.spend(stepsPerSecond) }

func (r *run) spendMany(steps float64) { r.spend(int(min(steps, float64(r.budget.steps)+1))) }

// guardCutset is for trimAll, which may search its set of characters for each one of the text.
func guardCutset(r *run, args []trace.Value) {
	r.spendMany(extent(args[0]) * extent(args[1]) / (16 * bytesPerStep))
}
