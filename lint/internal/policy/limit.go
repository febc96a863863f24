package policy

import "context"

// Abandonable returns the result of evaluate, or ctx's error as soon as ctx is done. Many of a policy language's
// functions cannot be cancelled, and some take exponential time, so evaluate may be left running.
// A panic in evaluate is raised again in the caller.
func Abandonable[T any](ctx context.Context, evaluate func() (T, error)) (T, error) {
	type outcome struct {
		value    T
		err      error
		panicked any
	}
	done := make(chan outcome, 1)
	go func() {
		var o outcome
		defer func() {
			o.panicked = recover()
			done <- o
		}()
		o.value, o.err = evaluate()
	}()
	select {
	case o := <-done:
		if o.panicked != nil {
			panic(o.panicked)
		}
		return o.value, o.err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}
