package helm

import (
	"context"
	"fmt"
	"slices"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/unitlog"
	"github.com/speclint/speclint/render/manifest"
)

// The releases of Helm whose behaviour is followed, as templates see them.
const (
	helm3Version = "v3.22.1"
	helm4Version = "v4.2.0"
)

func (r Request) isHelm4() bool { return r.HelmVersion == 4 }

// renderWithEitherHelm renders by the rules of the Helm that was asked for. If none was, it takes Helm 3's, unless only Helm 4's
// give a result: nothing says that the chart is installed with Helm 3, so its failure there may be no fault.
func renderWithEitherHelm(ctx context.Context, request Request, exactVersions bool) *rendering {
	r := newRendering(request)
	r.exactVersions = exactVersions
	r.complete(ctx)
	if request.HelmVersion != 0 || !unitlog.Failed(r.log.Problems) || r.sources.stack == nil || r.overLimit {
		return r
	}
	request.HelmVersion = 4
	newer := renderWithEitherHelm(ctx, request, exactVersions)
	if unitlog.Failed(newer.log.Problems) {
		return r
	}
	failure := r.log.Problems[slices.IndexFunc(r.log.Problems, func(p manifest.Problem) bool { return p.Rule == manifest.RenderFailed })]
	newer.log.Problems = append(newer.log.Problems, manifest.Problem{
		Rule: manifest.NeedsHelm4, At: failure.At, Via: failure.Via, Labels: failure.Labels,
		Message: "the chart is rendered as Helm 4 renders it, since it fails in Helm 3: " + failure.Message,
	})
	return newer
}

// withoutSubchartNulls runs the templates again as Helm 3.19 would, if they range over a null default of a subchart and no version
// was asked for. What later versions print for such a null is seldom valid, and nothing says that the chart is installed with one.
func (r *rendering) withoutSubchartNulls(ctx context.Context, result template.Result) template.Result {
	if r.HelmVersion != 0 || r.Verify != nil || len(result.NullEntries) == 0 || len(r.root.Subcharts) == 0 {
		return result
	}
	stack := r.sources.stack
	isUnvisited := func(key []string) bool { return !slices.Contains(result.NullEntries, key[len(key)-1]) }
	keys := slices.DeleteFunc(stack.SubchartNulls(), isUnvisited)
	if len(keys) == 0 {
		return result
	}
	stack.Drop(keys)
	all, _ := stack.Values() // they have been coalesced before
	older, err := r.run(ctx, all)
	if err != nil || printTheSame(result, older) {
		stack.Drop(nil)
		return result
	}
	place, _ := stack.Locate(keys[0])
	r.log.Skips = append(r.log.Skips, manifest.Skip{Path: place.KeySpan().File, Reason: fmt.Sprintf(
		"the null at %s is dropped, as Helm 3.19 drops it; to check what a later Helm prints for it, give --helm-version",
		yamlfile.Dotted(keys[0]))})
	return older
}
