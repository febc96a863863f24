package schema

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	runtimeschema "k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/utils/ptr"
)

// An APIService is the kind of apiregistration.k8s.io/v1, which k8s.io/api does not have.
type APIService struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitzero"`
	Spec              APIServiceSpec       `json:"spec"`
	Status            runtime.RawExtension `json:"status,omitzero"`
}

// An APIServiceSpec says which server has an API.
type APIServiceSpec struct {
	Service               *ServiceReference `json:"service,omitempty"`
	Group                 string            `json:"group,omitempty"`
	Version               string            `json:"version,omitempty"`
	InsecureSkipTLSVerify bool              `json:"insecureSkipTLSVerify,omitempty"`
	CABundle              []byte            `json:"caBundle,omitempty"`
	GroupPriorityMinimum  int32             `json:"groupPriorityMinimum"`
	VersionPriority       int32             `json:"versionPriority"`
}

// A ServiceReference is the Service behind an APIService.
type ServiceReference struct {
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name,omitempty"`
	Port      *int32 `json:"port,omitempty"`
}

// DeepCopyObject implements runtime.Object.
func (s *APIService) DeepCopyObject() runtime.Object {
	copied := *s
	copied.ObjectMeta, copied.Status, copied.Spec.CABundle = *s.DeepCopy(), *s.Status.DeepCopy(), slices.Clone(s.Spec.CABundle)
	if service := s.Spec.Service; service != nil {
		copied.Spec.Service = &ServiceReference{Namespace: service.Namespace, Name: service.Name}
		if service.Port != nil {
			copied.Spec.Service.Port = ptr.To(*service.Port)
		}
	}
	return &copied
}

func registerAPIService(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(runtimeschema.GroupVersion{Group: "apiregistration.k8s.io", Version: "v1"}, &APIService{})
	return nil
}
