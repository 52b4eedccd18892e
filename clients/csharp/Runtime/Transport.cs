#nullable enable
using System;
using System.Threading.Tasks;

namespace Dormouse
{
    /// <summary>The way to the network. Implement it where .NET's own sockets are missing, as in Unity's web builds.</summary>
    public interface ITransport
    {
        /// <summary>POSTs <paramref name="json"/>, or with null GETs. It throws only if there was no answer.</summary>
        Task<(int Status, string Body)> Fetch(Uri url, string? json);

        /// <summary>Starts to open a WebSocket, and returns at once.</summary>
        ISocket Open(Uri url, string? subprotocol, ISocketListener listener);
    }

    /// <summary>Disposing of it drops the connection.</summary>
    public interface ISocket : IDisposable
    {
        /// <summary>Sends a text frame, in order and without waiting.</summary>
        void Send(string text);
    }

    /// <summary>Its methods may be called from any thread.</summary>
    public interface ISocketListener
    {
        void Opened();

        /// <summary>One whole message, which the listener keeps.</summary>
        void Received(byte[] message, bool binary);

        /// <summary>The socket has closed, or could not be opened.</summary>
        void Closed(Exception? cause);
    }
}
