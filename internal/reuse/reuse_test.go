package reuse_test

import (
	"context"
	"errors"
	"testing"

	"github.com/speclint/speclint/internal/reuse"
)

func TestWhichBuildsRunAgain(t *testing.T) {
	remembering := reuse.Remembering(t.Context())
	for _, row := range []struct {
		name         string
		ctx          context.Context
		input        byte
		fails, built bool
	}{
		{name: "the first", ctx: remembering, input: 1, built: true},
		{name: "the same input", ctx: remembering, input: 1},
		{name: "under another context", ctx: t.Context(), input: 1, built: true},
		{name: "another input, which fails", ctx: remembering, input: 2, fails: true, built: true},
		{name: "after a failure", ctx: remembering, input: 2, built: true},
	} {
		built := false
		documents, err := reuse.Build(row.ctx, func() reuse.Digest { return reuse.Digest{row.input} }, func() ([][]byte, error) {
			built = true
			if row.fails {
				return nil, errors.New("it fails")
			}
			return [][]byte{{row.input}}, nil
		})
		if built != row.built || (err != nil) != row.fails || err == nil && documents[0][0] != row.input {
			t.Errorf("%s: got %v and %v, built: %t", row.name, documents, err, built)
		}
	}
}
