package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/speclint/speclint/internal/remotetest"
)

// A puller is a repository, a home directory, and a server that the repository's files name as $URL or $HOST.
type puller struct {
	*testing.T
	server    *remotetest.Server
	dir, home string
}

func newPuller(t *testing.T, archive string) *puller {
	t.Parallel()
	p := &puller{T: t, server: remotetest.Start(t), dir: t.TempDir(), home: t.TempDir()}
	p.write(archive)
	return p
}

func (p *puller) expand(text string) string {
	return strings.NewReplacer("$URL", p.server.URL, "$HOST", p.server.Host).Replace(text)
}

func (p *puller) write(archive string) {
	for _, file := range txtar.Parse([]byte(p.expand(archive))).Files {
		writeFile(p.T, filepath.Join(p.dir, file.Name), file.Data)
	}
}

// command prepares a program as a process of its own, which sees only the test's settings and credentials.
func (p *puller) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, strings.Fields(p.expand(strings.Join(args, " ")))...)
	command.Dir, command.Env = p.dir, append(os.Environ(), remotetest.Environment(p.home)...)
	return command
}

// runs expects a program to end with a status, and to print what each pattern matches. It returns all that was printed.
func (p *puller) runs(status int, line string, patterns ...string) string {
	p.Helper()
	program, args, _ := strings.Cut(line, " ")
	output, err := p.command(program, args).CombinedOutput()
	got := 0
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else if err != nil {
		p.Fatal(err)
	}
	return p.expect(line, got, status, string(output), patterns)
}

const pullCommand = "speclint pull --allow-host $HOST --cache-dir .cache"

// offline is runs for a command of speclint that needs no settings, and so can run in this process.
func (p *puller) offline(status int, line string, patterns ...string) string {
	p.Helper()
	var output bytes.Buffer
	got := call(p.dir, nil, &output, &output, append(strings.Fields(line), "--cache-dir", ".cache")...)
	return p.expect(line, got, status, output.String(), patterns)
}

// expect checks an outcome. A pattern that starts with ! must not match.
func (p *puller) expect(line string, got, status int, output string, patterns []string) string {
	p.Helper()
	if got != status {
		p.Fatalf("%s ended with status %d, want %d:\n%s", line, got, status, output)
	}
	var wrong []string
	for _, pattern := range append(patterns, "!"+remotetest.Password, `!\.cache/content`) {
		pattern, unwanted := strings.CutPrefix(p.expand(pattern), "!")
		if regexp.MustCompile("(?m)"+pattern).MatchString(output) == unwanted {
			wrong = append(wrong, fmt.Sprintf("whether the output matches %q is %v", pattern, unwanted))
		}
	}
	if len(wrong) > 0 {
		p.Errorf("%s: %s:\n%s", line, strings.Join(wrong, "; "), output)
	}
	return output
}

func (p *puller) madeNoRequest() {
	p.Helper()
	for _, request := range p.server.TakeRequests() {
		p.Errorf("%s was asked for", request.URL)
	}
}

func (p *puller) commit() {
	p.write("-- .gitignore --\n.cache\n")
	p.runs(0, "git init --quiet")
	p.runs(0, "git add .")
	p.runs(0, "git -c user.name=a -c user.email=a@example.com commit --quiet --message change")
}

func dependent(dependencies ...string) string {
	return "-- shop/Chart.yaml --\napiVersion: v2\nname: shop\nversion: 1.0.0\ndependencies:\n- " +
		strings.Join(dependencies, "\n- ") + "\n"
}

func application(name, source string) string {
	return fmt.Sprintf("-- apps/%s.yaml --\napiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: %[1]s}\nspec:\n"+
		"  project: default\n  destination: {name: prod, namespace: %[1]s}\n  source: %s\n", name, source)
}

func configMap(name string) string {
	return "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: " + name + "\n"
}

// slipPod has a memory request that the rule suspicious-quantity reports.
func slipPod(name, memory string) string {
	return "apiVersion: v1\nkind: Pod\nmetadata:\n  name: " + name + "\nspec:\n  containers:\n  - name: app\n    image: app:1.0\n" +
		"    resources:\n      requests:\n        memory: " + memory + "\n"
}

const everySource = `
-- overlay/kustomization.yaml --
resources:
- $URL/git/bases//web?ref=v1
- $URL/files/v1.0.0/extra.yaml
components:
- $URL/git/bases//label?ref=v1
helmCharts:
- {name: inflated, repo: $URL/charts, version: 1.0.0, releaseName: k}
-- flux/all.yaml --
apiVersion: source.toolkit.fluxcd.io/v1
kind: HelmRepository
metadata: {name: team, namespace: apps}
spec: {type: oci, url: "oci://$HOST/team", interval: 1h}
---
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: flux, namespace: apps}
spec:
  interval: 1h
  chart: {spec: {chart: redis, version: 1.0.0, sourceRef: {kind: HelmRepository, name: team}}}
  values: {greeting: from-flux}
---
apiVersion: source.toolkit.fluxcd.io/v1
kind: OCIRepository
metadata: {name: site, namespace: apps}
spec: {url: "oci://$HOST/team/site", ref: {tag: 1.0.0}, interval: 1h}
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: site, namespace: apps}
spec: {interval: 1h, prune: true, path: ./, sourceRef: {kind: OCIRepository, name: site}}
-- helmfile.yaml --
repositories:
- {name: team, url: $URL/charts}
releases:
- {name: helmfile, namespace: apps, chart: team/redis, version: 1.0.0}
`

func (p *puller) serveEverySource() {
	for _, name := range []string{"redis", "inflated", "nested"} {
		p.server.AddChart(name, "1.0.0", remotetest.Chart(name, "1.0.0", nil))
	}
	p.server.PushChart("team/redis", "1.0.0", remotetest.Chart("redis", "1.0.0", map[string]string{
		"templates/own.yaml": configMap("{{ .Release.Name }}-only-in-the-registry"),
		"values.schema.json": p.expand(`{"$ref": "$URL/schema.json"}`),
	}))
	p.server.PushArtifact("team/site", "1.0.0", remotetest.Archive(map[string]string{"site.yaml": configMap("from-artifact")}))
	p.server.SetFile("/files/v1.0.0/extra.yaml", []byte(configMap("from-file")))
	p.server.Commit("bases", map[string]string{
		"web/kustomization.yaml": "resources: [web.yaml]\n", "web/web.yaml": configMap("from-base"),
		"label/kustomization.yaml": "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\ncommonAnnotations: {from: component}\n",
		"chart/Chart.yaml": p.expand("apiVersion: v2\nname: outer\nversion: 1.0.0\n" +
			"dependencies: [{name: nested, version: 1.0.0, repository: $URL/charts}]\n"),
	})
	p.server.Git("bases", "tag", "v1")
}

func TestPullThenLintOffline(t *testing.T) {
	p := newPuller(t, everySource+
		dependent("{name: redis, version: 1.0.0, repository: $URL/charts}", "{name: unused, repository: $URL/charts, condition: use}")+
		"-- shop/values.yaml --\nuse: false\n"+
		application("argo", "{repoURL: $HOST/team, chart: redis, targetRevision: 1.0.0}")+
		application("git", "{repoURL: $URL/git/bases, path: chart, targetRevision: v1}"))
	p.serveEverySource()
	p.offline(1, "lint --strict", "run `speclint pull`")
	p.offline(0, "pull --list", `\A`+strings.Join([]string{
		"artifact oci://$HOST/team/site 1.0.0", "chart $HOST/team redis 1.0.0", "chart $URL/charts inflated 1.0.0",
		"chart $URL/charts redis 1.0.0", "file $URL/files/v1.0.0/extra.yaml", "git $URL/git/bases v1",
	}, "\n")+`\n\z`)
	p.runs(1, "speclint pull --cache-dir .cache", "has the loopback address", "does not use TLS", "^0 fetched, .* 6 failed")
	p.madeNoRequest()

	p.runs(0, pullCommand, "^fetched +chart $URL/charts nested 1.0.0$", "^7 fetched, 0 already in the cache, 0 failed$")
	p.server.TakeRequests()
	p.runs(0, pullCommand, "^0 fetched, 7 already in the cache, 0 failed$")
	p.offline(0, "pull --list", `\A\z`)
	for _, command := range []string{"lint", "render --verify", "needs"} {
		call(p.dir, nil, new(bytes.Buffer), new(bytes.Buffer), append(strings.Fields(command), "--cache-dir", ".cache")...)
	}
	p.madeNoRequest()

	p.server.Close()
	p.offline(0, "lint --strict -v", "!speclint pull")
	p.offline(0, "render", "name: release-name-redis$", "name: argo-only-in-the-registry$", "name: flux-only-in-the-registry$",
		"greeting: from-flux$", "name: helmfile-redis$", "name: git-nested$", "name: k-inflated$", "name: from-base$", "name: from-file$",
		"name: from-artifact$", "from: component$", "!(helmfile|release-name)-only-in-the-registry")
}

func TestPullObeysTheLockAndTakesRanges(t *testing.T) {
	p := newPuller(t, dependent(
		"{name: redis, alias: locked, version: ^1.0.0, repository: $URL/charts}",
		"{name: redis, alias: outgrown, version: ^2.0.0, repository: $URL/charts}",
		"{name: redis, alias: ranged, version: 1.x, repository: 'oci://$HOST/team'}")+`
-- shop/Chart.lock --
dependencies:
- {name: redis, version: 1.0.0, repository: $URL/charts}
- {name: redis, version: 1.1.0, repository: $URL/charts}
-- redis/Chart.yaml --
{apiVersion: v2, name: redis, version: 1.0.0}
`)
	for _, version := range []string{"1.0.0", "1.1.0", "2.0.0", "2.1.0"} {
		p.server.AddChart("redis", version, remotetest.Chart("redis", version, nil))
		p.server.PushChart("team/redis", version, remotetest.Chart("redis", version, nil))
	}
	p.runs(0, pullCommand+" shop", `redis 1\.x \(1\.1\.0\)$`)
	p.server.Close()
	p.offline(0, "render shop", `-locked\ndata:\n  version: "?1\.0\.0`, `-outgrown\ndata:\n  version: "?2\.1\.0`,
		`-ranged\ndata:\n  version: "?1\.1\.0`)
	p.runs(1, pullCommand+" shop", "what was pulled earlier stays in use", "^0 fetched, 1 already in the cache, 2 failed$")
}

func TestPullReportsEachFailureAndFetchesTheRest(t *testing.T) {
	var dependencies []string
	for _, name := range []string{"sound", "moved", "busy", "changed", "short", "large", "absent"} {
		dependencies = append(dependencies, "{name: "+name+", version: 1.0.0, repository: $URL/charts}")
	}
	p := newPuller(t, dependent(dependencies...))
	for _, name := range []string{"sound", "moved", "busy", "changed", "short"} {
		p.server.AddChart(name, "1.0.0", remotetest.Chart(name, "1.0.0", nil))
	}
	p.server.AddChart("large", "1.0.0", remotetest.Chart("large", "1.0.0", map[string]string{"large.txt": strings.Repeat("x", 2<<20)}))
	p.server.SetFile("/charts/changed-1.0.0.tgz", remotetest.Chart("changed", "1.0.1", nil))
	p.server.SetFile("/new/place.tgz", remotetest.Chart("moved", "1.0.0", nil))
	var busyUntil atomic.Pointer[time.Time]
	p.server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		switch name, _, _ := strings.Cut(filepath.Base(r.URL.Path), "-"); {
		case name == "moved":
			http.Redirect(w, r, "/new/place.tgz", http.StatusFound)
		case name == "short":
			w.Header().Set("Content-Length", "1000")
			fmt.Fprint(w, "some")
		case name == "busy" && busyUntil.CompareAndSwap(nil, new(time.Now().Add(time.Second))):
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case name == "busy" && time.Now().Before(*busyUntil.Load()):
			w.WriteHeader(http.StatusForbidden)
		default:
			return false
		}
		return true
	})
	p.runs(1, pullCommand+" --limit chart-size=1Mi --format json=pulled.json", "^3 fetched, 0 already in the cache, 4 failed$",
		"shop/Chart.yaml: cannot pull chart $URL/charts changed 1.0.0: its digest is sha256:.*, but the repository's index says",
		"short 1.0.0: the download was cut short", "large 1.0.0: .*larger than the limit of 1 MiB", "absent 1.0.0: .*no chart of that name")
	var result struct {
		Sources []struct{ Kind, URL, Name, Version, Status, Error string }
	}
	if err := json.Unmarshal(readFile(t, p.dir, "pulled.json"), &result); err != nil || len(result.Sources) != 7 ||
		result.Sources[0].Name != "absent" || result.Sources[0].Status != "failed" || result.Sources[1].Status != "fetched" {
		t.Errorf("the JSON has %+v, %v", result, err)
	}
	p.server.Close()
	p.offline(0, "render shop", "name: release-name-sound$", "name: release-name-moved$", "name: release-name-busy$",
		`dependency "changed" is not vendored`, "!name: release-name-(changed|short|large)")
}

func TestAKilledPullLeavesTheCacheSound(t *testing.T) {
	p := newPuller(t, dependent("{name: redis, version: 1.0.0, repository: $URL/charts}")+
		application("git", "{repoURL: $URL/git/bases, path: web, targetRevision: v1}"))
	p.serveEverySource()
	halfSent := make(chan bool)
	p.server.Intercept(func(w http.ResponseWriter, r *http.Request) bool {
		if r.Method != http.MethodPost && !strings.HasSuffix(r.URL.Path, ".tgz") {
			return false
		}
		fmt.Fprint(w, "00")
		w.(http.Flusher).Flush()
		halfSent <- true
		<-r.Context().Done()
		return true
	})
	process := p.command("speclint", strings.TrimPrefix(pullCommand, "speclint "))
	if err := process.Start(); err != nil {
		t.Fatal(err)
	}
	<-halfSent
	<-halfSent
	if err := process.Process.Kill(); err != nil || process.Wait() == nil {
		t.Fatalf("the process was not killed: %v", err)
	}
	p.offline(0, "pull --list", "^chart .* redis 1.0.0$", "^git ")
	p.server.Intercept(nil)
	p.runs(0, pullCommand, "^2 fetched, 0 already in the cache, 0 failed$")
	p.server.Close()
	p.offline(0, "render", "name: release-name-redis$", "name: from-base$")
}

func TestPullSinceMakesAVersionBumpACheckedChange(t *testing.T) {
	at := func(version string) string {
		return application("web", "{repoURL: $URL/charts, chart: web, targetRevision: "+version+"}")
	}
	p := newPuller(t, at("1.0.0"))
	p.server.AddChart("web", "1.0.0", remotetest.Chart("web", "1.0.0", map[string]string{"templates/old.yaml": slipPod("old", "512m")}))
	p.server.AddChart("web", "2.0.0", remotetest.Chart("web", "2.0.0", map[string]string{
		"templates/old.yaml": slipPod("old", "512m"), "templates/new.yaml": slipPod("new", "256m"),
	}))
	p.commit()
	p.write(at("2.0.0"))
	p.runs(0, pullCommand+" --since HEAD", "web 1.0.0$", "web 2.0.0$")
	p.server.Close()
	p.offline(0, "lint --since HEAD", `suspicious-quantity\]: Pod/new`, "apps/web.yaml:7:", "!Pod/old")
}

func TestAFindingInAPulledSourceIsShownInTheRepository(t *testing.T) {
	p := newPuller(t, "-- overlay/kustomization.yaml --\nresources:\n- $URL/git/bases//outer?ref=main\n"+
		application("plain", "{repoURL: $URL/git/bases, path: plain}")+application("chart", "{repoURL: $URL/git/bases, path: chart}"))
	p.server.Commit("bases", map[string]string{
		"outer/kustomization.yaml": p.expand("resources: [$URL/v1.0.0/pod.yaml]\n"), "plain/pod.yaml": slipPod("plain", "512m"),
		"chart/Chart.yaml": "{apiVersion: v2, name: chart, version: 1.0.0}", "chart/templates/pod.yaml": slipPod("chart", "512m"),
	})
	p.server.SetFile("/v1.0.0/pod.yaml", []byte(slipPod("base", "512m")))
	p.runs(0, pullCommand)
	p.server.Close()
	p.offline(0, "lint", `Pod/base.*\n *--> overlay/kustomization.yaml:2:`, `Pod/plain.*\n *--> apps/plain.yaml:`,
		`Pod/chart.*\n *--> apps/chart.yaml:`, "!--> <pulled>")
	p.offline(0, "lint --diff", "!pulled")
}

func TestAReleaseTakesValuesFromInsideAPulledChart(t *testing.T) {
	with := func(name, helm string) string {
		return application(name, "{repoURL: $URL/charts, chart: web, targetRevision: 1.0.0, helm: "+helm+"}")
	}
	p := newPuller(t, with("large", "{valueFiles: [values.yaml, large.yaml, absent.yaml], ignoreMissingValueFiles: true}")+
		with("reset", "{valueFiles: [large.yaml, values.yaml]}")+with("wrong", "{valueFiles: [absent.yaml]}"))
	p.server.AddChart("web", "1.0.0", remotetest.Chart("web", "1.0.0", map[string]string{"large.yaml": "greeting: large\n"}))
	p.runs(0, pullCommand)
	p.offline(0, "render --verify", `large-web\n.*\n.*\n +greeting: large`, `reset-web\n.*\n.*\n +greeting: hello`,
		"apps/wrong.yaml:7:.*absent.yaml, which the chart's package lacks", "3 agree with Helm's, 0 differ")
}

func TestPullFetchesTheCRDsThatTheConfigurationNames(t *testing.T) {
	p := newPuller(t, "-- .speclint.yaml --\ncrds: [$URL/v1.0.0/crds.yaml]\n"+
		"-- widget.yaml --\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: a}, spec: {size: large}}\n")
	p.server.SetFile("/v1.0.0/crds.yaml", []byte(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - name: v1
    served: true
    storage: true
    schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {size: {type: integer}}}}}}
`))
	p.offline(0, "lint -v", "speclint pull")
	p.runs(0, pullCommand, "^fetched +file $URL/v1.0.0/crds.yaml")
	p.server.TakeRequests()
	p.runs(0, pullCommand)
	p.madeNoRequest()
	p.server.Close()
	p.offline(1, "lint", `error\[invalid-manifest\]: Widget/a: .*size`, "!speclint pull")
}

func TestAPulledRepositoryCannotReachOutsideItself(t *testing.T) {
	p := newPuller(t, "-- overlay/kustomization.yaml --\nresources:\n- $URL/git/bases//web?ref=main\n-- secret.txt --\nnot-to-be-read\n")
	secret := filepath.ToSlash(filepath.Join(p.dir, "secret.txt"))
	p.server.Commit("bases", map[string]string{"web/kustomization.yaml": "configMapGenerator: [{name: a, files: [" + secret + "]}]\n"})
	p.runs(0, pullCommand)
	p.offline(1, "render overlay", "overlay/kustomization.yaml:2:.*leads outside the repository", "!not-to-be-read")
}

func TestAMappedSourceNeedsNoPull(t *testing.T) {
	p := newPuller(t, "-- .speclint.yaml --\nsources: [{url: $URL/git/bases.git, path: vendor/bases}]\nexclude: [vendor]\n"+
		"-- vendor/bases/web/kustomization.yaml --\nresources: [web.yaml]\n-- vendor/bases/web/web.yaml --\n"+configMap("mapped")+
		"-- overlay/kustomization.yaml --\nnamePrefix: overlay-\nresources:\n- $URL/git/bases//web?ref=v1\n")
	p.runs(0, pullCommand, "^There is nothing to pull")
	p.offline(0, "render", "name: overlay-mapped$")
	p.madeNoRequest()
}

func TestABaselineStillKnowsARewordedNote(t *testing.T) {
	p := newPuller(t, "-- overlay/kustomization.yaml --\nresources:\n- https://git.example.com/team/bases//web?ref=v1\n"+
		"helmCharts: [{name: web, repo: 'https://charts.example.com', version: 1.0.0}]\n"+
		dependent("{name: db, version: 1.0.0, repository: 'https://charts.example.com'}")+
		"-- shop/templates/a.yaml --\n"+configMap("a{{ .Values.db.name }}")+"-- baseline.json --\n"+firstReleaseBaseline)
	p.offline(1, "lint --strict", "^3 errors")
	p.offline(0, "lint --strict --baseline baseline.json", "^0 errors")
}

// firstReleaseBaseline is what release a863cee wrote for that repository, when its notes gave a helm pull command.
const firstReleaseBaseline = `{
  "version": 1,
  "findings": [
    {"source":"overlay","rule":"missing-dependency","severity":"error","fingerprint":"37d3e7e607da1b743c6b8f17baabf20e"},
    {"source":"overlay","rule":"missing-dependency","severity":"error","fingerprint":"c4f6b762f0c4f604ae6b5bb1c6e39c76"},
    {"source":"shop","rule":"missing-dependency","severity":"error","fingerprint":"b3d123fdbb7876a068d8a18eff63f86b"}
  ]
}
`

func TestNoFileCanAllowAHost(t *testing.T) {
	p := newPuller(t, dependent("{name: redis, version: 1.0.0, repository: $URL/charts}")+"-- .speclint.yaml --\nallow-host: [$HOST]\n")
	p.runs(2, "speclint pull", `\.speclint\.yaml:1:1`)
	p.madeNoRequest()
}

func TestCredentialsInAURLAreNeverPrinted(t *testing.T) {
	withLogin := "http://" + remotetest.User + ":" + remotetest.Password + "@$HOST"
	p := newPuller(t, "-- overlay/kustomization.yaml --\nresources:\n- "+withLogin+"/git/bases//web?ref=v1\n"+
		dependent("{name: absent, repository: '"+withLogin+"/charts'}")+
		application("git", "{repoURL: '"+withLogin+"/git/bases', path: absent, targetRevision: v1}"))
	p.serveEverySource()
	p.server.RequireLogin()
	// The text report is left out: it quotes the user's own line, password and all.
	for range 2 {
		p.offline(0, "lint --format json")
		p.offline(0, "pull --list --format json")
		p.runs(1, pullCommand, "^(fetched|cached) +git $URL/git/bases v1", "no chart of that name")
	}
}

// TestPullAgreesWithRealHelm has Helm fill and read the same server, and log in to it, so that neither the protocols nor the
// files of credentials are only as speclint understands them.
func TestPullAgreesWithRealHelm(t *testing.T) {
	if _, err := exec.LookPath("helm"); err != nil {
		t.Skip("helm is not on PATH")
	}
	p := newPuller(t, dependent("{name: redis, version: ^1.0.0, repository: $URL/charts}",
		"{name: queue, version: 1.x, repository: 'oci://$HOST/team'}")+`
-- source/Chart.yaml --
{apiVersion: v2, name: queue, version: 1.2.0+build}
-- source/templates/a.yaml --
`+configMap("pushed-by-helm"))
	p.server.AddChart("redis", "1.0.0", remotetest.Chart("redis", "1.0.0", nil))
	p.server.RequireLogin()
	p.runs(1, pullCommand+" shop", "401 Unauthorized.*helm repo add", "401 Unauthorized.*helm registry login")
	const login = " --username " + remotetest.User + " --password " + remotetest.Password
	p.runs(0, "helm repo add team $URL/charts"+login)
	p.runs(0, "helm registry login $HOST --plain-http"+login)
	p.runs(0, "helm package source")
	p.runs(0, "helm push queue-1.2.0+build.tgz oci://$HOST/team --plain-http")
	p.runs(0, pullCommand+" shop", `queue 1\.x \(1\.2\.0\+build\)`)
	ours := p.offline(0, "render shop")

	p.runs(0, "helm dependency update shop --plain-http")
	p.server.Close()
	if helms := p.offline(0, "render shop", "pushed-by-helm", "release-name-redis"); ours != helms {
		t.Errorf("with the pulled charts:\n%s\nwith those that Helm vendored:\n%s", ours, helms)
	}
}
