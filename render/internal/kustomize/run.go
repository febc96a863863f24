package kustomize

import (
	"context"
	"fmt"
	"path/filepath"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/api/types"

	"github.com/speclint/speclint/internal/reuse"
)

// run builds an instance, and returns each object as JSON. It returns when ctx is done. kustomize cannot be stopped, so it
// then goes on running, and its result is dropped.
func (b *build) run(ctx context.Context, files *fileSystem, in *instance) ([][]byte, error) {
	type result struct {
		objects [][]byte
		err     error
	}
	done := make(chan result, 1)
	use := b.schemaUse()
	go func() {
		var r result
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("kustomize crashed: %v", cause)
			}
			done <- r
		}()
		r.objects, r.err = reuse.Build(ctx, func() reuse.Digest { return files.digest(in.dir()) }, func() ([][]byte, error) {
			defer useSchema(use)()
			return kustomize(files, filepath.Join(files.root, in.dir()))
		})
	}()
	select {
	case r := <-done:
		return r.objects, r.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func kustomize(files *fileSystem, dir string) ([][]byte, error) {
	options := krusty.MakeDefaultOptions()
	// Flux builds so, and Argo CD can. The repository is the boundary, and has been kept.
	options.LoadRestrictions = types.LoadRestrictionsNone
	// As in kustomize build, sortOptions decide, and the legacy order is the default.
	options.Reorder = krusty.ReorderOptionUnspecified
	resources, err := krusty.MakeKustomizer(options).Run(files, dir)
	if err != nil {
		return nil, err
	}
	objects := make([][]byte, resources.Size())
	for i, resource := range resources.Resources() {
		if objects[i], err = resource.MarshalJSON(); err != nil {
			return nil, err
		}
	}
	return objects, nil
}
