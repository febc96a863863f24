package helm

import (
	"testing"

	"helm.sh/helm/v3/pkg/chartutil"
)

// compareWithHelm fails unless a chart gives the objects that Helm's does, or fails as Helm's does. Both are given Helm's own
// capabilities, so that nothing of what Helm sees comes from the code under test. It reports whether they were compared.
func compareWithHelm(t *testing.T, request Request) (compared bool) {
	t.Helper()
	request.HelmVersion, request.servedAPIs = 3, chartutil.DefaultCapabilities.APIVersions
	request.Verify = func(v Verification) {
		for _, difference := range v.Differences {
			t.Error(difference)
		}
		compared = v.NotCompared == ""
	}
	Render(t.Context(), request)
	return compared
}
