package argocd

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/speclint/speclint/internal/yamlfile"
	"github.com/speclint/speclint/render/internal/helm/template"
	"github.com/speclint/speclint/render/internal/tracing"
)

// parameters are what a generator yields for one Application. With Go templates they are nested. With the older templates they are
// one mapping of strings, whose keys have dots.
type parameters struct {
	tracing.Value
	// files are those that the parameters were read from.
	files []string
	// guessed is set if the parameters are those of a cluster whose Secret is not at hand. standIns are the clusters among them
	// that nothing but a list names.
	guessed  bool
	standIns []cluster
}

// computed returns a value that a generator works out, such as a directory's name. It is written nowhere.
func computed(data any) tracing.Value { return tracing.Value{Tracer: tracing.Fixed{}}.Derive(data) }

// over returns p laid over other.
func (p parameters) over(other parameters) parameters {
	return parameters{
		Value: other.Merge(p.Value), files: slices.Concat(other.files, p.files),
		guessed: p.guessed || other.guessed, standIns: slices.Concat(other.standIns, p.standIns),
	}
}

// A scope is what the generators around a generator give it.
type scope struct {
	// outer are the parameters of a matrix's first generator, if this is its second.
	outer tracing.Value
	// named are the clusters that the lists of a merge name.
	named []cluster
}

// kindOf returns the key that says what a generator is.
func kindOf(generator tracing.Value) string {
	for key, settings := range generator.Fields() {
		if key != "selector" && !settings.IsNull() {
			return key
		}
	}
	return ""
}

// generate runs a generator, and keeps the parameters that its selector matches.
func (s *applicationSet) generate(generator tracing.Value, in scope) ([]parameters, error) {
	kind := kindOf(generator)
	settings, err := s.interpolate(generator.Field(kind), in.outer)
	if err != nil {
		return nil, err
	}
	var all []parameters
	switch kind {
	case "list":
		all, err = s.list(settings)
	case "clusters":
		all, err = s.clusterParameters(settings, in.named)
	case "git":
		all, err = s.git(settings)
	case "matrix":
		all, err = s.matrix(settings, in)
	case "merge":
		all, err = s.merge(settings, in)
	case "":
		err = unavailable("one of its generators is empty")
	default:
		err = unavailable("its %s generator asks a service, and speclint opens no connection", kind)
	}
	if err != nil {
		return nil, err
	}
	// Inner generators count too, since a selector can hide any amount of work.
	s.generated += len(all)
	if len(all) > mostApplications || s.generated > 20*mostApplications {
		return nil, tooMany(generator)
	}
	selector := generator.Field("selector")
	return slices.DeleteFunc(all, func(p parameters) bool {
		return !selector.IsNull() && !selects(selector, flatten(p.Value), p.guessed)
	}), nil
}

func tooMany(generator tracing.Value) error {
	return faultAt(generator, "its generators yield more than the limit of %d Applications", mostApplications)
}

// interpolate fills a generator's settings with the parameters of the generator before it in a matrix. Its own values are filled
// later, when its own parameters are known too.
func (s *applicationSet) interpolate(settings, outer tracing.Value) (tracing.Value, error) {
	if outer.IsNull() {
		return settings, nil
	}
	for key, field := range settings.Fields() {
		var err error
		switch key {
		case "template":
		case "values":
			field = s.fillWherePossible(field, outer)
		case "generators":
			field, err = s.interpolateEach(field, outer)
		default:
			field, err = s.fill(field, outer)
		}
		if err != nil {
			return settings, err
		}
		settings = settings.With(field, key)
	}
	return settings, nil
}

func (s *applicationSet) interpolateEach(generators, outer tracing.Value) (tracing.Value, error) {
	for i := range yamlfile.Items(generators.Node) {
		path := []string{strconv.Itoa(i), kindOf(generators.Field(strconv.Itoa(i)))}
		settings, err := s.interpolate(generators.Field(path...), outer)
		if err != nil {
			return generators, err
		}
		generators = generators.With(settings, path...)
	}
	return generators, nil
}

// withValues adds a generator's values, which are templates over its other parameters.
func (s *applicationSet) withValues(p parameters, values tracing.Value) (parameters, error) {
	given := p.Value
	for key, value := range values.Fields() {
		filled, err := s.fill(asString(value), given)
		if err != nil && p.guessed {
			return p, unavailable("%v; that may be because too little is known of the cluster, so %s", err, describeCluster)
		} else if err != nil {
			return p, err
		}
		p.Value = s.set(p.Value, filled, "values", key)
	}
	return p, nil
}

// set adds a parameter, in the form that the set's templates take.
func (s *applicationSet) set(to, value tracing.Value, path ...string) tracing.Value {
	if s.goTemplates == nil {
		return to.With(value, strings.Join(path, "."))
	}
	return to.With(value, path...)
}

// asString returns a scalar as a string, which is how the older templates take every parameter.
func asString(v tracing.Value) tracing.Value {
	return tracing.Value{Node: v.Derive(v.Text()).Node, Tracer: v.Tracer}
}

// flatten returns the scalars of a value, by their paths joined with dots.
func flatten(v tracing.Value) map[string]tracing.Value {
	flat := map[string]tracing.Value{}
	var visit func(prefix string, v tracing.Value)
	visit = func(prefix string, v tracing.Value) {
		for key, field := range v.Fields() {
			visit(prefix+key+".", field)
		}
		for i := range yamlfile.Items(v.Node) {
			visit(prefix+strconv.Itoa(i)+".", v.Field(strconv.Itoa(i)))
		}
		if !v.IsMap() && !v.IsList() {
			flat[strings.TrimSuffix(prefix, ".")] = v
		}
	}
	visit("", v)
	return flat
}

// selects reports whether a label selector matches. Unlike Kubernetes, Argo CD allows any text in its keys and values.
// If guessed is set, a cluster's label that is not known is taken to match.
func selects(selector tracing.Value, labels map[string]tracing.Value, guessed bool) bool {
	meets := func(key, operator string, values ...string) bool {
		label, has := labels[key]
		if !has && guessed && strings.HasPrefix(key, "metadata.") {
			return true
		}
		isIn := has && slices.Contains(values, label.Text())
		return map[string]bool{"In": isIn, "NotIn": !isIn, "Exists": has, "DoesNotExist": !has}[operator]
	}
	for key, value := range selector.Field("matchLabels").Fields() {
		if !meets(key, "In", value.Text()) {
			return false
		}
	}
	for _, expression := range selector.Items("matchExpressions") {
		var values []string
		for _, value := range expression.Items("values") {
			values = append(values, value.Text())
		}
		if !meets(expression.Text("key"), expression.Text("operator"), values...) {
			return false
		}
	}
	return true
}

func (s *applicationSet) list(settings tracing.Value) ([]parameters, error) {
	var all []parameters
	for _, element := range settings.Items("elements") {
		if !element.IsMap() {
			return nil, faultAt(element, "an element of a list generator must be a mapping")
		}
		if s.goTemplates == nil {
			var err error
			if element, err = flatElement(element); err != nil {
				return nil, err
			}
		}
		all = append(all, parameters{Value: element})
	}
	documents, err := settings.Field("elementsYaml").Parse(s.Tree.Limits)
	if err != nil {
		return nil, faultAt(settings.Field("elementsYaml"), "its elementsYaml is not YAML: %s", yamlfile.AsError(err).Cause)
	}
	for _, document := range documents {
		if !document.IsList() || slices.ContainsFunc(document.Items(), func(v tracing.Value) bool { return !v.IsMap() }) {
			return nil, faultAt(settings.Field("elementsYaml"), "its elementsYaml must give a list of mappings")
		}
		for _, element := range document.Items() {
			all = append(all, parameters{Value: element})
		}
	}
	return all, nil
}

// flatElement returns a list's element for the older templates, which take only strings, and a mapping of strings called values.
func flatElement(element tracing.Value) (tracing.Value, error) {
	if values := element.Field("values"); values.IsMap() {
		element = element.With(tracing.Value{}, "values")
		for key, value := range values.Fields() {
			element = element.With(value, "values."+key)
		}
	}
	for key, value := range element.Fields() {
		if value.Node.Tag != "!!str" {
			return element, faultAt(value, "%s in a list generator must be a string; quote it, or set goTemplate to true", key)
		}
	}
	return element, nil
}

// matrix yields each set of its first generator with each that the second yields for it. The first has the last word.
func (s *applicationSet) matrix(settings tracing.Value, in scope) ([]parameters, error) {
	generators := settings.Items("generators")
	if len(generators) != 2 {
		return nil, faultAt(settings.Field("generators"), "a matrix takes two generators, and this one has %d", len(generators))
	}
	firsts, err := s.generate(generators[0], scope{named: in.named})
	if err != nil {
		return nil, err
	}
	var all []parameters
	for _, first := range firsts {
		seconds, err := s.generate(generators[1], scope{outer: first.Value, named: in.named})
		if err != nil && first.guessed {
			s.report(err, true)
		} else if err != nil {
			return nil, err
		}
		if len(all)+len(seconds) > mostApplications {
			return nil, tooMany(settings)
		}
		if err == nil && len(seconds) == 0 && len(first.standIns) > 0 && len(firsts) > 1 {
			s.Skip("its matrix yields nothing for the cluster %s", first.standIns[0].name)
		}
		for _, second := range seconds {
			if err := s.checkAgreement(first, second, generators[1]); err != nil {
				return nil, err
			}
			all = append(all, first.over(second))
		}
	}
	return all, nil
}

// checkAgreement refuses a parameter that both generators of a matrix give differently, as Argo CD does for the older templates.
func (s *applicationSet) checkAgreement(first, second parameters, at tracing.Value) error {
	for key, value := range second.Fields() {
		if other := first.Field(key); s.goTemplates == nil && !other.IsNull() && other.Text() != value.Text() {
			if first.guessed || second.guessed {
				return unavailable("both generators of its matrix give %s, and too little is known of the cluster to tell if they agree",
					key)
			}
			return faultAt(at, "the generators of a matrix give %s two values, %q and %q", key, other.Text(), value.Text())
		}
	}
	return nil
}

// merge yields the sets of its first generator, each with those of the later ones that have the same values for the merge keys.
func (s *applicationSet) merge(settings tracing.Value, in scope) ([]parameters, error) {
	generators, keys := settings.Items("generators"), settings.Items("mergeKeys")
	if len(generators) < 2 || len(keys) == 0 {
		return nil, faultAt(settings, "a merge takes at least two generators, and at least one of mergeKeys")
	}
	// The later generators go first, since their lists may name the clusters that the first is to yield.
	overrides := make([]map[string]parameters, len(generators))
	var base []parameters
	for i, generator := range slices.Backward(generators) {
		all, err := s.generate(generator, scope{named: in.named})
		if err != nil {
			return nil, err
		}
		if overrides[i], err = byMergeKeys(all, keys, generator); err != nil {
			return nil, err
		}
		in.named, base = withNamedClusters(in.named, all, keys), all
	}
	for i := range base {
		key := mergeKey(base[i], keys)
		for _, override := range overrides[1:] {
			if p, ok := override[key]; ok {
				base[i] = p.over(base[i])
			}
		}
	}
	return base, nil
}

func mergeKey(p parameters, keys []tracing.Value) string {
	values := make([]string, len(keys))
	for i, key := range keys {
		values[i] = p.Field(key.Text()).JSON()
	}
	return strings.Join(values, ", ")
}

func byMergeKeys(all []parameters, keys []tracing.Value, generator tracing.Value) (map[string]parameters, error) {
	byKey := map[string]parameters{}
	for _, p := range all {
		key := mergeKey(p, keys)
		if _, seen := byKey[key]; seen && p.guessed {
			return nil, unavailable("too little is known of its clusters to merge on them; %s", describeCluster)
		} else if seen {
			return nil, faultAt(generator, "a generator of a merge yields %s twice for the merge keys", key)
		}
		byKey[key] = p
	}
	return byKey, nil
}

// withNamedClusters adds the clusters that some parameters name, if they are merged on a cluster's name or server.
func withNamedClusters(named []cluster, all []parameters, keys []tracing.Value) []cluster {
	merged := sets.New[string]()
	for _, key := range keys {
		merged.Insert(key.Text())
	}
	for _, p := range all {
		var c cluster
		for _, key := range []string{"nameNormalized", "name"} {
			if merged.Has(key) {
				c.name = p.Text(key)
			}
		}
		if merged.Has("server") {
			c.server = p.Text("server")
		}
		if c.name == "" {
			c.name = c.server
		} else if c.server == "" {
			c.server = placeholderServer(c.name)
		}
		if c.name != "" && !p.guessed && !slices.ContainsFunc(named, func(other cluster) bool { return other.name == c.name }) {
			named = append(slices.Clip(named), c)
		}
	}
	return named
}

// clusterParameters runs a cluster generator. With no cluster known, it yields those that are named and one that is unknown, and
// takes them all to have the labels that it selects on.
func (s *applicationSet) clusterParameters(settings tracing.Value, named []cluster) ([]parameters, error) {
	selector := settings.Field("selector")
	clusters := slices.DeleteFunc(slices.Clone(s.clusters), func(c cluster) bool { return !selects(selector, c.allLabels(), false) })
	hasSecret := func(c cluster) bool { return !c.secret.IsNull() }
	labels := selector.Field("matchLabels")
	selectsAll := len(selector.Items("matchExpressions")) == 0 && (labels.IsNull() || len(labels.Node.Content) == 0)
	switch {
	case len(s.clusters) == 0:
		clusters = append(slices.Clone(named), cluster{name: unknownCluster, server: placeholderServer(unknownCluster)})
		for i := range clusters {
			clusters[i].labels = map[string]string{}
			for key, value := range labels.Fields() {
				clusters[i].labels[key] = value.Text()
			}
		}
	case selectsAll && slices.ContainsFunc(s.clusters, hasSecret) && !slices.ContainsFunc(s.clusters, cluster.isLocal):
		// The cluster that Argo CD runs in needs no Secret, and so has no label.
		clusters = append(clusters, localCluster())
	}
	var all []parameters
	for _, c := range clusters {
		p, err := s.withValues(s.parametersOf(c), settings.Field("values"))
		if err != nil {
			return nil, err
		}
		all = append(all, p)
	}
	if !settings.Bool("flatList") {
		return all, nil
	}
	flat := parameters{Value: computed(map[string][]string{"clusters": {}})}
	for _, p := range all {
		flat.Value, flat.guessed = flat.Append(p.Value, "clusters"), flat.guessed || p.guessed
		flat.standIns = append(flat.standIns, p.standIns...)
	}
	return []parameters{flat}, nil
}

func (s *applicationSet) parametersOf(c cluster) parameters {
	p := parameters{guessed: c.secret.IsNull() && !c.isLocal(), Value: computed(map[string]string{
		"name": c.name, "nameNormalized": template.NormalizeName(c.name), "server": c.server, "project": c.project,
	})}
	if len(s.clusters) == 0 {
		p.standIns = []cluster{c}
	}
	if s.goTemplates != nil {
		p.Value = p.With(computed(struct{}{}), "metadata")
	}
	labels := c.allLabels()
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		p.Value = s.set(p.Value, labels[key], "metadata", "labels", key)
	}
	for key, value := range c.secret.Field("metadata", "annotations").Fields() {
		p.Value = s.set(p.Value, value, "metadata", "annotations", key)
	}
	if c.file != "" {
		p.files = []string{c.file}
	}
	return p
}
