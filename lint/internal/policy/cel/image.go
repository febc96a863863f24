package cel

import (
	"cmp"

	"github.com/distribution/reference"
	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
)

var imageType = celgo.OpaqueType("kyverno.image")

// An image is the value of Kyverno's function image, which parses a reference and asks no registry.
type image struct {
	opaque
	registry, repository string
	// One of tag and digest is set. A reference that has both counts as its digest.
	tag, digest string
}

func (image) Type() ref.Type { return imageType }

func (i image) Equal(other ref.Val) ref.Val {
	same, ok := other.(image)
	return types.Bool(ok && same == i)
}

func parseImage(text ref.Val) ref.Val {
	named, err := reference.ParseDockerRef(string(text.(types.String)))
	if err != nil {
		return types.WrapErr(err)
	}
	parsed := image{registry: reference.Domain(named), repository: reference.Path(named)}
	if parsed.registry == "docker.io" {
		parsed.registry = "index.docker.io" // as Kyverno's library spells it
	}
	if digested, ok := named.(reference.Digested); ok {
		parsed.digest = digested.Digest().String()
	} else if tagged, ok := named.(reference.Tagged); ok {
		parsed.tag = tagged.Tag()
	}
	return parsed
}

// imageFunctions declares Kyverno's functions on image references.
func imageFunctions() []celgo.EnvOption {
	text := []*celgo.Type{celgo.StringType}
	method := func(name string, returns *celgo.Type, get func(image) ref.Val) celgo.EnvOption {
		return celgo.Function(name, celgo.MemberOverload("image_"+name, []*celgo.Type{imageType}, returns,
			celgo.UnaryBinding(func(value ref.Val) ref.Val { return get(value.(image)) })))
	}
	return []celgo.EnvOption{
		celgo.Function("image", celgo.Overload("string_to_image", text, imageType, celgo.UnaryBinding(parseImage))),
		celgo.Function("isImage", celgo.Overload("string_is_image", text, celgo.BoolType,
			celgo.UnaryBinding(func(value ref.Val) ref.Val { return types.Bool(!types.IsError(parseImage(value))) }))),
		method("registry", celgo.StringType, func(i image) ref.Val { return types.String(i.registry) }),
		method("repository", celgo.StringType, func(i image) ref.Val { return types.String(i.repository) }),
		method("tag", celgo.StringType, func(i image) ref.Val { return types.String(i.tag) }),
		method("digest", celgo.StringType, func(i image) ref.Val { return types.String(i.digest) }),
		method("identifier", celgo.StringType, func(i image) ref.Val { return types.String(cmp.Or(i.digest, i.tag)) }),
		method("containsDigest", celgo.BoolType, func(i image) ref.Val { return types.Bool(i.digest != "") }),
	}
}
