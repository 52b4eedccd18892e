#nullable enable
using System;
using System.Threading.Tasks;

namespace Dormouse
{
    /// <summary>A server's address, and its account routes. They need no polling, and each fails with a <see cref="Refusal"/>.</summary>
    public sealed class Server
    {
        /// <param name="url">Such as <c>https://game.example.com</c>. Behind a proxy it may have a path.</param>
        /// <param name="transport">In place of .NET's own sockets.</param>
        public Server(string url, ITransport? transport = null)
        {
            if (url.StartsWith("ws", StringComparison.OrdinalIgnoreCase)) url = "http" + url[2..];
            if (!Uri.TryCreate(url, UriKind.Absolute, out var parsed) || parsed.Scheme != "http" && parsed.Scheme != "https")
                throw new ArgumentException($"The address {url} must start with http:// or https://.", nameof(url));
            Url = new Uri(parsed.GetLeftPart(UriPartial.Path).TrimEnd('/') + "/");
            Transport = transport ?? new DotNetTransport();
        }

        public Uri Url { get; }

        internal ITransport Transport { get; }

        internal Uri SocketUrl => new Uri("ws" + Url.AbsoluteUri["http".Length..] + "ws");

        /// <summary>Where a path that the server gave is, such as that of a tileset's image.</summary>
        public Uri Resolve(string path) => new Uri(Url, path.TrimStart('/'));

        /// <summary>The world's <c>name</c>, whether it takes <c>guests</c>, and its sign-in <c>providers</c>.</summary>
        public Task<Json> Info() => Fetch("info");

        /// <summary>Makes a character, and gives its token. Keep that: it is a guest's only way back.</summary>
        public Task<string> Guest(string name) => SignIn("guest", new Json { ["name"] = name });

        /// <summary>Makes a character with a password, and gives a token.</summary>
        public Task<string> Register(string name, string password) =>
            SignIn("register", new Json { ["name"] = name, ["password"] = password });

        /// <summary>Gives a token.</summary>
        public Task<string> Login(string name, string password) =>
            SignIn("login", new Json { ["name"] = name, ["password"] = password });

        /// <summary>
        /// <summary>Gives a token for an OpenID Connect ID token. The first time, give the <paramref name="name"/> of a new</summary>
        /// <summary>character or the <paramref name="token"/> of one to link; with neither it is refused <c>name_needed</c>.</summary>
        /// </summary>
        public Task<string> LoginWith(
            string provider, string idToken, string? name = null, string? token = null, string? nonce = null) =>
            SignIn("oidc", new Json
            {
                ["provider"] = provider,
                ["id_token"] = idToken,
                ["name"] = name,
                ["token"] = token,
                ["nonce"] = nonce,
            });

        /// <summary>A token's <c>name</c>, whether it is a <c>guest</c> or has a <c>password</c>, and its <c>providers</c>.</summary>
        public Task<Json> Account(string token) => Fetch("auth/account", new Json { ["token"] = token });

        /// <summary>Gives a guest a password. The token stays good.</summary>
        public Task Claim(string token, string password) =>
            SignIn("claim", new Json { ["token"] = token, ["password"] = password });

        /// <summary>Ends every token, and gives a new one. To play on meanwhile, use <see cref="Game.ChangePassword"/>.</summary>
        public Task<string> ChangePassword(string token, string old, string replacement) =>
            SignIn("password", new Json { ["token"] = token, ["old"] = old, ["new"] = replacement });

        /// <summary>Ends the token, and any game that uses it.</summary>
        public Task Logout(string token) => Fetch("auth/logout", new Json { ["token"] = token });

        internal async Task<Json> Fetch(string path, Json? body = null)
        {
            (int Status, string Body) answer;
            try
            {
                // Web builds have no other thread, so the rest must come back to the caller's.
                answer = await Transport.Fetch(Resolve(path), body?.ToString());
            }
            catch (Exception cause)
            {
                throw Refusal.Disconnected(cause);
            }
            if (answer.Status == 204) return Json.Null;
            var json = Json.ParseOrNull(answer.Body);
            if (answer.Status == 200 && !json.IsNull) return json;
            throw Refusal.Of(json, $"The server answered with status {answer.Status}.");
        }

        private async Task<string> SignIn(string route, Json body) =>
            (await Fetch("auth/" + route, body))["token"].AsString() ?? throw Refusal.Of(Json.Null, "No token came.");
    }
}
