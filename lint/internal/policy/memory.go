package policy

import (
	"cmp"
	"context"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/speclint/speclint/internal/yamlfile"
)

// memoryAllowance is how much the heap may grow while one of the users' rules is evaluated on one object. It may
// also grow by its own size, since a rule that reads every object of a large unit has them all converted.
var memoryAllowance = sync.OnceValue(func() uint64 {
	// Go's runtime reserves most of a small address space: of 2 GiB, the heap gets about an eighth.
	if addressSpace() < 4<<30 {
		return 32 << 20
	}
	return 256 << 20
})

// A memoryError names a rule that was stopped for the memory that it took.
type memoryError struct{ rule string }

func (*memoryError) Error() string {
	return "it took more than " + yamlfile.Size(int64(memoryAllowance())) + " of memory on one object, and was stopped"
}

// A memoryWatch stops a unit in which one evaluation makes the heap grow without bound. Go cannot count what one
// goroutine allocates, so it samples the whole heap, and blames an evaluation that lasts through all the growth.
type memoryWatch struct {
	stop  context.CancelCauseFunc
	start sync.Once

	mu      sync.Mutex
	running map[*evaluation]bool
}

type evaluation struct {
	rule string
	// heapAtStart is the size of the heap when the watch first saw the evaluation, or 0 before that.
	heapAtStart uint64
}

// during watches the heap while evaluate runs.
func (w *memoryWatch) during(ctx context.Context, rule string, evaluate func()) {
	w.start.Do(func() {
		w.running = map[*evaluation]bool{}
		go w.watch(ctx)
	})
	e := &evaluation{rule: rule}
	w.mu.Lock()
	w.running[e] = true
	w.mu.Unlock()
	defer func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		delete(w.running, e)
	}()
	evaluate()
}

func (w *memoryWatch) watch(ctx context.Context) {
	ticker := time.NewTicker(5 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// The heap as the last collection left it: garbage is no fault of a rule's.
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		if rule, found := w.overdrawn(sample[0].Value.Uint64(), sample[1].Value.Uint64()); found {
			w.stop(&memoryError{rule})
			return
		}
	}
}

// overdrawn returns the rule of an evaluation during which the heap has grown too much. live is what the last
// collection kept, and total includes what has been allocated since. The total counts once it is well past the bound,
// because a value that doubles at each step can outrun the collector.
func (w *memoryWatch) overdrawn(live, total uint64) (rule string, found bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	var oldest *evaluation
	for e := range w.running {
		e.heapAtStart = cmp.Or(e.heapAtStart, total)
		if oldest == nil || e.heapAtStart < oldest.heapAtStart {
			oldest = e
		}
	}
	if oldest == nil {
		return "", false
	}
	bound := 2*oldest.heapAtStart + memoryAllowance()
	return oldest.rule, live > bound || total > bound+bound/2
}
