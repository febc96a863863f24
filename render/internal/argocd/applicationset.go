package argocd

import (
	"context"

	"github.com/speclint/speclint/render/internal/deploy"
	"github.com/speclint/speclint/render/internal/tracing"
)

func declareSet(_ context.Context, r *deploy.Release, _ tracing.Value) {
	r.Skip("its generators are not run, so the Applications that it makes are not checked")
}
