// Package reuse lets the renderings of two revisions share the builds whose input is the same in both.
package reuse

import (
	"context"
	"crypto/sha256"
	"sync"
)

// A Digest stands for all the input of a build.
type Digest = [sha256.Size]byte

type contextKey struct{}

// Remembering returns a context under which Build keeps its results, for as long as the context is in use.
func Remembering(ctx context.Context) context.Context {
	return context.WithValue(ctx, contextKey{}, &sync.Map{})
}

// Build calls build, unless it has succeeded for the same digest under a context from Remembering. The documents that it returns
// must not be changed. An error is not kept, since it may name the files of one revision.
func Build(ctx context.Context, digest func() Digest, build func() ([][]byte, error)) ([][]byte, error) {
	kept, ok := ctx.Value(contextKey{}).(*sync.Map)
	if !ok {
		return build()
	}
	key := digest()
	if documents, ok := kept.Load(key); ok {
		return documents.([][]byte), nil
	}
	documents, err := build()
	if err == nil {
		kept.Store(key, documents)
	}
	return documents, err
}
