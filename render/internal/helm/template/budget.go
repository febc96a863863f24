package template

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/trace"
)

// A Budget is what is left of a unit's limits. Steps stop a runaway template early, and at the same place on every
// machine; the clock is only a backstop.
type Budget struct {
	maxBytes, bytes int
	maxTime         time.Duration
	deadline        time.Time
	steps           int
	// nextCheck is the number of steps left at which to look at the clock again.
	nextCheck int
}

const (
	// stepsPerSecond turns a time limit into steps. It is far below what any machine does.
	stepsPerSecond = 250_000
	// bytesPerStep is how much text a function gets through in the time of a step.
	bytesPerStep = 256
	// maxIncludes is Helm's own limit on recursion, and maxDepth that on blocks and parentheses, all includes together.
	maxIncludes, maxDepth = 1000, 20_000
	// maxNesting is how deep a map or list may be when it is printed, copied or compared.
	maxNesting = 200
)

// NewBudget returns a budget of output bytes and time, which starts now.
func NewBudget(output int64, limit time.Duration) *Budget {
	steps := int(limit.Seconds() * stepsPerSecond)
	return &Budget{
		maxBytes: int(output), bytes: int(output),
		maxTime: limit, deadline: time.Now().Add(limit), steps: steps, nextCheck: steps,
	}
}

func (r *run) spend(steps int) {
	r.budget.steps -= steps
	if r.budget.steps < r.budget.nextCheck {
		r.checkTime()
	}
}

func (r *run) checkTime() {
	b := r.budget
	b.nextCheck = max(0, b.steps-4096)
	if b.steps < 0 || time.Now().After(b.deadline) || r.ctx.Err() != nil {
		r.fail(OverLimit, "the templates do more work than the render time limit of %s allows; is there a loop without end?", b.maxTime)
	}
}

// produce counts bytes that were printed, or that a function made.
func (r *run) produce(bytes int) {
	r.reserve(float64(bytes))
	r.budget.bytes -= bytes
}

// reserve checks that there is room for bytes that are about to be made. A float cannot overflow.
func (r *run) reserve(bytes float64) {
	if bytes > float64(r.budget.bytes) {
		r.fail(OverLimit, "the templates produce more than the render output limit of %s", yamlfile.Size(int64(r.budget.maxBytes)))
	}
}

func (r *run) checkNesting() {
	if len(r.callers) > maxIncludes {
		r.fail(OverLimit, "templates include one another more than the limit of %d deep; does one include itself?", maxIncludes)
	}
}

func (r *run) descend() {
	r.depth++
	if r.depth > maxDepth {
		r.fail(OverLimit, "blocks and parentheses nest more than the limit of %d deep", maxDepth)
	}
}

// admit checks the size of a function's arguments before the call, since a Go function cannot be stopped once it runs.
func (r *run) admit(f *function, args []trace.Value) {
	size := 0
	for _, arg := range args {
		if text, ok := arg.Data.(string); ok {
			size += len(text)
		} else if f.shallow {
			size += footprint(arg.Data)
		} else {
			size += r.weigh(arg.Data)
		}
	}
	r.spend(size / bytesPerStep)
	r.reserve(float64(size))
	if f.guard != nil {
		f.guard(r, args)
	}
}

// footprint is roughly the memory that a result takes, apart from what it shares with the arguments.
func footprint(data any) int {
	switch v := reflect.ValueOf(data); v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Slice:
		return v.Len() * min(4, int(v.Type().Elem().Size())) // less than it takes: a list that grows by append is mostly garbage
	case reflect.Map:
		return v.Len() * 32
	default:
		return 0
	}
}

// weigh returns about how many bytes a value takes to print. It stops the run if that is too many, as it is for a map
// that holds itself, or a list that holds another twice, which holds another twice, and so on. Keys are taken in order, since
// that decides which limit is met first.
func (r *run) weigh(data any) int {
	size := 0
	r.weighInto(&size, data, 0)
	return size
}

func (r *run) weighInto(size *int, data any, depth int) {
	r.enterValue(depth)
	*size += 4 + 2*depth
	switch data := data.(type) {
	case nil, bool, int, float64:
	case string:
		*size += len(data)
	case []byte:
		*size += len(data)
	case []any:
		for _, item := range data {
			r.weighInto(size, item, depth+1)
		}
	case map[string]any:
		for _, key := range sortedKeys(data) {
			*size += len(key)
			r.weighInto(size, data[key], depth+1)
		}
	default:
		for _, item := range itemsOf(reflect.ValueOf(data)) {
			r.weighInto(size, item.data, depth+1)
		}
	}
	r.reserve(float64(*size))
}

type keyed struct {
	key  string
	data any
}

// itemsOf returns what a list holds, or a map in order of key. The keys need not be strings: YAML's may be anything.
func itemsOf(v reflect.Value) []keyed {
	var items []keyed
	switch v.Kind() {
	case reflect.Slice:
		for _, item := range v.Seq2() {
			items = append(items, keyed{data: item.Interface()})
		}
	case reflect.Map:
		for key, item := range v.Seq2() {
			items = append(items, keyed{fmt.Sprintf("%#v", key), item.Interface()})
		}
		slices.SortFunc(items, func(a, b keyed) int { return strings.Compare(a.key, b.key) })
	}
	return items
}

// enterValue counts a visit to a part of a value.
func (r *run) enterValue(depth int) {
	r.spend(1)
	if depth > maxNesting {
		r.fail(OverLimit, "a value nests more than the limit of %d deep; does it hold itself?", maxNesting)
	}
}
