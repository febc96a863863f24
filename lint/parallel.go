package lint

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// inParallel returns do's result for each item, in the items' order. It stops at the first error.
func inParallel[In, Out any](
	ctx context.Context, items []In, progress func(done, total int), do func(context.Context, In) (Out, error),
) ([]Out, error) {
	var (
		results = make([]Out, len(items))
		mu      sync.Mutex
		done    int
	)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, item := range items {
		group.Go(func() (err error) {
			if err = groupCtx.Err(); err != nil {
				return err
			}
			results[i], err = do(groupCtx, item)
			if err == nil && progress != nil {
				mu.Lock()
				defer mu.Unlock()
				done++
				progress(done, len(items))
			}
			return err
		})
	}
	return results, cmp.Or(group.Wait(), ctx.Err())
}

// A panicError is a fault of speclint's own, met while it worked on one job.
type panicError struct {
	value any
	// function is the one that panicked, which a bug report needs.
	function string
}

func (p *panicError) Error() string {
	return fmt.Sprintf("speclint failed in %s: %v", p.function, p.value)
}

// guarded turns a panic in do into a *panicError, so that one unit cannot keep the others from being reported.
func guarded(do func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &panicError{value: value, function: panickedIn(string(debug.Stack()))}
		}
	}()
	return do()
}

// panickedIn returns the first function in a stack trace that is below the panic and not the runtime's.
func panickedIn(stack string) string {
	for line := range strings.Lines(stack[strings.LastIndex(stack, "\npanic(")+1:]) {
		if arguments := strings.LastIndex(line, "("); arguments > 0 && line[0] != '\t' &&
			!strings.HasPrefix(line, "panic(") && !strings.HasPrefix(line, "runtime.") {
			return line[strings.LastIndex(line[:arguments], "/")+1 : arguments]
		}
	}
	return "an unknown function"
}
