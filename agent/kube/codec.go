package kube

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/rest"
)

// object is a pointer to a Kubernetes object.
type object[T any] interface {
	*T
	runtime.Object
	metav1.Object
}

// Builtin reaches one of Kubernetes' own kinds, over protobuf.
func Builtin[T any, P object[T]](c *Client, kind schema.GroupVersionKind, plural string, emptyList runtime.Object) *Resource[T] {
	return newResource[T, P](c, kind.GroupVersion().WithResource(plural), kind, emptyList, runtime.ContentTypeProtobuf, newSerializer)
}

// Custom reaches a kind that a CRD defines.
func Custom[T any, P object[T]](c *Client, kind schema.GroupVersionKind, plural string) *Resource[T] {
	return newResource[T, P](c, kind.GroupVersion().WithResource(plural), kind, &list[T]{}, runtime.ContentTypeJSON, newPlainJSON)
}

// Metadata reaches any resource, and has the server leave out all but the metadata.
func (c *Client) Metadata(resource schema.GroupVersionResource) *Resource[metav1.PartialObjectMetadata] {
	kind := metav1.SchemeGroupVersion.WithKind("PartialObjectMetadata")
	r := newResource[metav1.PartialObjectMetadata](c, resource, kind, &metav1.PartialObjectMetadataList{}, runtime.ContentTypeJSON, newSerializer)
	as := runtime.ContentTypeProtobuf + ";g=meta.k8s.io;v=v1;as=" + kind.Kind
	r.accept, r.acceptList = as, as+"List"
	return r
}

// newResource builds a client whose scheme holds one kind and its list.
func newResource[T any, P object[T]](
	c *Client, resource schema.GroupVersionResource, kind schema.GroupVersionKind, emptyList runtime.Object,
	contentType string, serializerFor func(*runtime.Scheme) runtime.NegotiatedSerializer,
) *Resource[T] {
	version := resource.GroupVersion()
	scheme := runtime.NewScheme()
	scheme.AddKnownTypeWithName(kind, P(new(T)))
	scheme.AddKnownTypeWithName(kind.GroupVersion().WithKind(kind.Kind+"List"), emptyList)
	scheme.AddKnownTypes(version, &metav1.WatchEvent{})
	scheme.AddUnversionedTypes(metav1.Unversioned, &metav1.Status{})

	config := *c.config
	config.GroupVersion, config.ContentType = &version, contentType
	config.NegotiatedSerializer = serializerFor(scheme)
	if config.APIPath = "/apis"; version.Group == "" {
		config.APIPath = "/api"
	}
	client, err := rest.RESTClientForConfigAndClient(&config, c.http)
	if err != nil {
		panic("New has checked the configuration: " + err.Error())
	}
	return &Resource[T]{rest: client, plural: resource.Resource, emptyList: emptyList}
}

// list is the list type of every custom resource.
type list[T any] struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []T `json:"items"`
}

func (l *list[T]) DeepCopyObject() runtime.Object {
	copied := &list[T]{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy(), Items: slices.Clone(l.Items)}
	for i := range l.Items {
		copied.Items[i] = *cast[T](asObject(&l.Items[i]).DeepCopyObject())
	}
	return copied
}

// client-go speaks in interfaces. The constructors above admit only types for which these hold.

func cast[T any](object any) *T { return object.(*T) }

func asObject(object any) runtime.Object { return object.(runtime.Object) }

func metadata(object any) metav1.Object { return object.(metav1.Object) }
