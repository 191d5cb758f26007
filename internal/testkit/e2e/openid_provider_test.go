package e2e

import (
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/zitadel/oidc/v3/example/server/exampleop"
	"github.com/zitadel/oidc/v3/example/server/storage"

	"callvault/internal/testkit/apptest"
	"callvault/internal/testkit/browsertest"
)

const openIDClient, openIDSecret = "callvault", "a-client-secret"

// openIDProvider is ZITADEL's OpenID provider, with its own sign-in page and storage. Only its list of people is ours.
type openIDProvider struct {
	issuer  string
	storage *storage.Storage
	people  sync.Map // of *storage.User, by name
}

func startOpenIDProvider(t *testing.T, redirectURI string, names ...string) *openIDProvider {
	p, server := &openIDProvider{}, httptest.NewUnstartedServer(nil)
	for _, name := range names {
		p.people.Store(name, &storage.User{ID: name, Username: name, Password: apptest.Password, Email: name + "@clinic.example", EmailVerified: true})
	}
	// To a browser, localhost and 127.0.0.1 are different sites, so cookies and policies apply as they would in use.
	p.issuer = "http://" + strings.Replace(server.Listener.Addr().String(), "127.0.0.1", "localhost", 1)
	p.storage = storage.NewStorageWithClients(p, map[string]*storage.Client{openIDClient: storage.WebClient(openIDClient, openIDSecret, redirectURI)})
	server.Config.Handler = exampleop.SetupServer(p.issuer, p.storage, nil, false)
	server.Start()
	t.Cleanup(server.Close)
	return p
}

func (p *openIDProvider) GetUserByID(id string) *storage.User {
	found, _ := p.people.Load(id)
	user, _ := found.(*storage.User)
	return user
}

func (p *openIDProvider) GetUserByUsername(name string) *storage.User { return p.GetUserByID(name) }

func (p *openIDProvider) ExampleClientID() string { return storage.ServiceUserID }

// disable stops someone signing in and ends their grants. It tells Callvault nothing.
func (p *openIDProvider) disable(t *testing.T, name string) {
	p.people.Delete(name)
	if err := p.storage.TerminateSession(t.Context(), name, openIDClient); err != nil {
		t.Fatal(err)
	}
}

// signIn follows a page's link to the provider, and fills in the provider's form.
func (p *openIDProvider) signIn(page *browsertest.Page, name string) {
	page.Follow("#sign-on")
	page.Type("#username", name)
	page.Type("#password", apptest.Password)
	page.Follow(`[type="submit"]`)
}
