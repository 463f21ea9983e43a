// The C++ language and its library.
#include <algorithm>
#include <chrono>
#include <complex>
#include <fstream>
#include <functional>
#include <iomanip>
#include <iostream>
#include <list>
#include <map>
#include <memory>
#include <random>
#include <set>
#include <sstream>
#include <unordered_map>

struct Tracer {
    const char *name;
    ~Tracer() { std::cout << "~" << name << '\n'; }
};

static Tracer global{"global"};

struct Shape {
    virtual ~Shape() = default;
    virtual int count_sides() const = 0;
};
struct Named { virtual ~Named() = default; std::string name = "square"; };
struct Square : Named, virtual Shape { int count_sides() const override { return 4; } };
struct Circle : Shape { int count_sides() const override { return 0; } };
struct Failure : Named, std::runtime_error { using std::runtime_error::runtime_error; };

static void throw_value(int kind) {
    Tracer tracer{"thrower"};
    if (kind == 0) throw 7;
    if (kind == 1) throw Failure("failure");
    if (kind == 2) throw "text";
    std::vector<int>(1).at(kind);
}

static void test_classes() {
    for (int kind = 0; kind < 4; kind++) {
        try {
            try {
                throw_value(kind);
            } catch (int number) {
                std::cout << number << '\n';
            } catch (const char *text) {
                std::cout << text << '\n';
            } catch (...) {
                throw;
            }
        } catch (const std::exception &error) {
            std::cout << error.what() << '\n';
        }
    }
    std::shared_ptr<Shape> shape = std::make_shared<Square>();
    auto copy = shape;
    int (Shape::*member)() const = &Shape::count_sides;
    std::function<int(int)> scale = [&](int factor) { return factor * (*shape.*member)(); };
    std::cout << scale(3) << dynamic_cast<Named &>(*shape).name << !dynamic_cast<Circle *>(shape.get()) << copy.use_count() << '\n';
}

static void test_containers() {
    std::minstd_rand generator(3);
    std::set<int> numbers;
    for (int step = 0; step < 300; step++) {
        int number = generator() % 40;
        if (!numbers.insert(number).second) numbers.erase(number);
    }
    for (auto position = numbers.rbegin(); position != numbers.rend(); ++position) std::cout << *position << ' ';
    std::list<int> list(numbers.begin(), numbers.end()), other{100};
    list.sort(std::greater<int>());
    list.reverse();
    list.swap(other);
    std::unordered_map<std::string, int> counts;
    for (int number : other) counts[std::to_string(number % 17)] += number;
    for (auto [key, count] : std::map<std::string, int>(counts.begin(), counts.end())) std::cout << key << '=' << count << ' ';
    std::cout << other.front() << ' ' << list.back() << std::endl;
}

static void test_streams() {
    std::cout << std::setw(8) << std::left << std::setfill('.') << 42 << std::hex << 255 << std::dec << std::boolalpha << true << ' '
              << std::fixed << std::setprecision(2) << 3.14159 << ' ' << std::scientific << 1e-7f << std::defaultfloat << ' '
              << std::complex<double>(1, -2) * std::complex<double>(0.5, 1) << '\n';
    std::ofstream("data.txt") << "12 2.5 word\nsecond line\n";
    std::ifstream input("data.txt");
    int integer;
    double real;
    std::string word, line;
    std::getline((input >> integer >> real >> word).ignore(9, '\n'), line);
    std::ostringstream text;
    text << integer + real << word << line.substr(6) << bool(input >> word) << std::stod("0.25");
    auto start = std::chrono::steady_clock::now();
    std::cout << text.str() << (std::chrono::steady_clock::now() >= start) << '\n';
}

int main() {
    test_classes();
    test_containers();
    test_streams();
}
