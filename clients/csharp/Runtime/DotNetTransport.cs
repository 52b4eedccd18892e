#nullable enable
using System;
using System.IO;
using System.Net;
using System.Net.Http;
using System.Net.WebSockets;
using System.Text;
using System.Threading;
using System.Threading.Tasks;

namespace Dormouse
{
    /// <summary>The usual transport, on HttpClient and ClientWebSocket.</summary>
    internal sealed class DotNetTransport : ITransport
    {
        private static readonly HttpClient Http =
            new HttpClient(new HttpClientHandler { AutomaticDecompression = DecompressionMethods.GZip });

        public async Task<(int Status, string Body)> Fetch(Uri url, string? json)
        {
            using var request = new HttpRequestMessage(json == null ? HttpMethod.Get : HttpMethod.Post, url);
            // The server closes an idle connection, and a POST that met the closing would not be tried again.
            request.Headers.ConnectionClose = true;
            if (json != null) request.Content = new StringContent(json, Encoding.UTF8, "application/json");
            using var response = await Http.SendAsync(request).ConfigureAwait(false);
            return ((int)response.StatusCode, await response.Content.ReadAsStringAsync().ConfigureAwait(false));
        }

        public ISocket Open(Uri url, string? subprotocol, ISocketListener listener)
        {
            var socket = new Socket();
            _ = Task.Run(() => socket.Run(url, subprotocol, listener));
            return socket;
        }

        private sealed class Socket : ISocket
        {
            private readonly ClientWebSocket socket = new ClientWebSocket();
            private readonly CancellationTokenSource dropped = new CancellationTokenSource();
            private Task sending = Task.CompletedTask;

            /// <summary>It reads all the time, so pings are answered even while the game does not poll.</summary>
            public async Task Run(Uri url, string? subprotocol, ISocketListener listener)
            {
                try
                {
                    if (subprotocol != null) socket.Options.AddSubProtocol(subprotocol);
                    await socket.ConnectAsync(url, dropped.Token);
                    listener.Opened();
                    var (buffer, message) = (new ArraySegment<byte>(new byte[16 * 1024]), new MemoryStream());
                    while (true)
                    {
                        var part = await socket.ReceiveAsync(buffer, dropped.Token);
                        if (part.MessageType == WebSocketMessageType.Close) break;
                        message.Write(buffer.Array!, 0, part.Count);
                        if (!part.EndOfMessage) continue;
                        listener.Received(message.ToArray(), part.MessageType == WebSocketMessageType.Binary);
                        message.SetLength(0);
                    }
                    listener.Closed(null);
                }
                catch (Exception cause)
                {
                    listener.Closed(cause);
                }
                finally
                {
                    socket.Dispose();
                }
            }

            public void Send(string text) => sending = SendAfter(sending, Encoding.UTF8.GetBytes(text));

            public void Dispose() => dropped.Cancel();

            // A ClientWebSocket takes one send at a time.
            private async Task SendAfter(Task earlier, byte[] bytes)
            {
                await earlier.ConfigureAwait(false);
                try
                {
                    var frame = new ArraySegment<byte>(bytes);
                    await socket.SendAsync(frame, WebSocketMessageType.Text, true, dropped.Token).ConfigureAwait(false);
                }
                catch (Exception)
                {
                    // Reading fails too, and reports it after whatever the server said last.
                }
            }
        }
    }
}
